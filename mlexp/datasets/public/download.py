"""Get one file from a mirror or from its sources, and check it."""

import hashlib
import http.client
import ssl
import time
import urllib.error
import urllib.request
from email.message import Message
from email.utils import mktime_tz, parsedate_tz
from pathlib import Path
from typing import BinaryIO
from urllib.parse import quote, urlsplit

from mlexp.datasets.public.catalogue import CatalogueEntry, Source
from mlexp.terminal import progress, say
from mlexp.version import __version__

STALL_SECONDS = 10.0
SLOWEST_BYTES_PER_SECOND = 500
RETRY_PAUSES = (0.5, 2.0)
PASSING_STATUSES = (408, 425, 429, 500, 502, 503, 504)
LONGEST_PAUSE = 120
"""A server that asks for more seconds than this is given up on, not asked again too soon."""
CHUNK = 1 << 16

_NO_SOCKS = (
    "a SOCKS proxy is set, which is not supported. Set HTTPS_PROXY and HTTP_PROXY to an HTTP "
    "proxy, or download the files yourself"
)


class _Fault(Exception):
    """Why a source gave no file. A `passing` fault is worth another try, after `pause`."""

    def __init__(self, reason: str, *, passing: bool = False, pause: float = 0) -> None:
        super().__init__(reason)
        self.passing = passing
        self.pause = pause


class _SameHostRedirects(urllib.request.HTTPRedirectHandler):
    """With a mirror set, no other host is contacted."""

    def redirect_request(self, req, fp, code, msg, headers, newurl):  # type: ignore[no-untyped-def]
        if urlsplit(newurl).hostname != urlsplit(req.full_url).hostname:
            fp.close()
            raise _Fault(f"the mirror redirects to another host, {urlsplit(newurl).hostname}")
        return super().redirect_request(req, fp, code, msg, headers, newurl)


def download(entry: CatalogueEntry, name: str, mirror: str | None, file: BinaryIO) -> list[str]:
    """Write the checked file into `file`. If no source gives it, return what each did wrong."""
    sources = entry.files[name]
    places = [_in_mirror(mirror, entry.name, name)] if mirror else [s.url for s in sources]
    faults = []
    for place in places:
        for pause in (*RETRY_PAUSES, None):
            file.seek(0)
            file.truncate()
            try:
                with _open(place, same_host=bool(mirror)) as stream:
                    _copy(stream, file, name, sources)
                return []
            except _Fault as fault:
                if pause is None or not fault.passing:
                    faults.append(f"{place}: {fault}")
                    break
                wait = max(pause, fault.pause)
                say(f"{name}: {fault}; trying again in {wait:.3g} s")
                time.sleep(wait)
    return faults


def _in_mirror(mirror: str, dataset: str, name: str) -> str | Path:
    if mirror.lower().startswith("file:"):
        mirror = urllib.request.url2pathname(urlsplit(mirror).path)
    if "://" in mirror:
        return quote(f"{mirror.rstrip('/')}/{dataset}/{name}", safe="%/:@[]~+=,;")
    return Path(mirror).expanduser() / dataset / name


def _open(place: str | Path, *, same_host: bool) -> BinaryIO:
    try:
        if isinstance(place, Path):
            return place.open("rb")
        if _is_socks(urlsplit(place).scheme, place):
            raise _Fault(_NO_SOCKS)
        # A new opener reads the proxy variables as they are now.
        opener = urllib.request.build_opener(*[_SameHostRedirects] * same_host)
        request = urllib.request.Request(place, headers={"User-Agent": f"mlexp/{__version__}"})
        response: BinaryIO = opener.open(request, timeout=STALL_SECONDS)
        return response
    except urllib.error.HTTPError as error:
        error.close()
        reason, pause = f"HTTP {error.code} {error.reason}", _asked_pause(error.headers)
        if pause > LONGEST_PAUSE:
            raise _Fault(f"{reason}; it asks to be tried again in {pause / 60:,.0f} min") from None
        raise _Fault(reason, passing=error.code in PASSING_STATUSES, pause=pause) from None
    except urllib.error.URLError as error:
        if isinstance(error.reason, ssl.SSLCertVerificationError):
            raise _Fault(f"its certificate is not trusted ({error.reason.reason})") from None
        if isinstance(error.reason, ConnectionResetError):
            raise _broken(error.reason) from None
        # urllib passes over ALL_PROXY, and connects directly.
        cause = _NO_SOCKS if _is_socks("all", str(place)) else "is this machine offline?"
        raise _Fault(f"cannot connect ({error.reason}): {cause}") from None
    except (ValueError, http.client.InvalidURL) as error:
        raise _Fault(f"is not a valid address ({error})") from None
    except (OSError, http.client.HTTPException) as error:
        if isinstance(place, Path) and isinstance(error, OSError):
            raise _Fault(str(error.strerror)) from None
        raise _broken(error) from None


def _is_socks(scheme: str, url: str) -> bool:
    proxy = urllib.request.getproxies().get(scheme, "")
    is_bypassed = urllib.request.proxy_bypass
    return proxy.lower().startswith("socks") and not is_bypassed(urlsplit(url).netloc)


def _asked_pause(headers: Message) -> float:
    """`Retry-After` in seconds. A date is measured against the server's own clock."""
    asked = headers.get("Retry-After", "").strip()
    if asked.isdecimal():
        return float(asked)
    then, now = (parsedate_tz(date) for date in (asked, headers.get("Date", "")))
    try:
        return max(0, mktime_tz(then) - (mktime_tz(now) if now else time.time())) if then else 0
    except (ValueError, OverflowError):
        return 0


def _broken(error: Exception) -> _Fault:
    if isinstance(error, TimeoutError):
        return _Fault(f"stalled: timed out after {STALL_SECONDS:g} s without data", passing=True)
    return _Fault(f"the connection broke ({error})", passing=True)


def _copy(stream: BinaryIO, file: BinaryIO, name: str, sources: list[Source]) -> None:
    largest = max(source.size for source in sources)
    digest, size, started = hashlib.sha256(), 0, time.monotonic()
    with progress(name, largest, in_bytes=True) as advance:
        while chunk := _next_chunk(stream):
            size += len(chunk)
            if size > largest:
                raise _Fault("is larger than the published file, so its SHA-256 cannot match")
            if time.monotonic() - started > STALL_SECONDS + size / SLOWEST_BYTES_PER_SECOND:
                raise _Fault("stalled: the data only trickles in", passing=True)
            digest.update(chunk)
            file.write(chunk)
            advance(len(chunk))
    if any(digest.hexdigest() == source.sha256 for source in sources):
        return
    # `length` is what remains of the promised bytes, or None if none were promised.
    remaining = getattr(stream, "length", 0)
    if remaining or (remaining is None and size < min(source.size for source in sources)):
        raise _Fault(f"was cut short after {size:,} of {largest:,} bytes", passing=True)
    raise _Fault(f"is not the published file: its SHA-256 is {digest.hexdigest()}")


def _next_chunk(stream: BinaryIO) -> bytes:
    try:
        chunk: bytes = stream.read1(CHUNK)  # type: ignore[attr-defined]
    except (OSError, http.client.HTTPException) as error:
        raise _broken(error) from None
    return chunk
