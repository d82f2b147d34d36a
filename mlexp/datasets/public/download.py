"""Get one file from a mirror or from its sources, and check it."""

import hashlib
import ssl
from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import urljoin, urlsplit
from urllib.request import url2pathname

import requests
from requests.adapters import HTTPAdapter
from urllib3 import Retry
from urllib3.exceptions import HTTPError

from mlexp.datasets.public.catalogue import CatalogueEntry, Source
from mlexp.terminal import progress
from mlexp.version import __version__

STALL_SECONDS = 10.0
CHUNK = 1 << 16
TRIES = 3
HEADERS = {"User-Agent": f"mlexp/{__version__}", "Accept-Encoding": "identity"}
RETRY = Retry(
    total=TRIES - 1,
    connect=0,
    other=0,
    backoff_factor=1,
    status_forcelist=(408, 425, 429, 500, 502, 503, 504),
    raise_on_status=False,
    retry_after_max=120,
)


class _Fault(Exception):
    """Why a source gave no file."""


def download(entry: CatalogueEntry, name: str, mirror: str | None, file: BinaryIO) -> list[str]:
    """Write the checked file into `file`. If no source gives it, return what each did wrong."""
    sources = entry.files[name]
    places = [_in_mirror(mirror, entry.name, name)] if mirror else [s.url for s in sources]
    faults = {}
    for place in places:
        for _ in range(TRIES):
            try:
                with closing(_chunks(place, same_host=bool(mirror))) as chunks:
                    _copy(chunks, file, name, sources)
                return []
            except HTTPError as error:  # in the body, which `RETRY` does not cover
                faults[place] = f"was cut short, or stalled ({error.args[0]})"
            except _Fault as fault:
                faults[place] = str(fault)
                break
    return [f"{place}: {fault}" for place, fault in faults.items()]


def _in_mirror(mirror: str, dataset: str, name: str) -> str | Path:
    if mirror.lower().startswith("file:"):
        mirror = url2pathname(urlsplit(mirror).path)
    if "://" in mirror:
        return f"{mirror.rstrip('/')}/{dataset}/{name}"
    return Path(mirror).expanduser() / dataset / name


def _chunks(place: str | Path, *, same_host: bool) -> Generator[bytes, None, None]:
    try:
        if isinstance(place, Path):
            yield place.read_bytes()
            return
        with requests.Session() as session:
            for scheme in ("http://", "https://"):
                session.mount(scheme, HTTPAdapter(max_retries=RETRY))
            # The system's certificates, which may include an institution's own.
            session.verify = ssl.get_default_verify_paths().cafile or True
            session.hooks["response"] = [_refuse_other_hosts] if same_host else []
            with session.get(place, headers=HEADERS, stream=True, timeout=STALL_SECONDS) as answer:
                if not answer.ok:
                    raise _Fault(f"HTTP {answer.status_code} {answer.reason}")
                yield from iter(lambda: answer.raw.read1(CHUNK), b"")
    except requests.exceptions.SSLError as error:
        raise _Fault(f"has no connection that can be trusted ({error})") from None
    except requests.ConnectionError as error:
        reason = getattr(error.args[0], "reason", error)
        raise _Fault(f"cannot connect ({reason}): is this machine offline?") from None
    except (OSError, ValueError) as error:
        raise _Fault(getattr(error, "strerror", None) or error) from None


def _refuse_other_hosts(response: requests.Response, **_: Any) -> None:
    if response.is_redirect:
        host = urlsplit(urljoin(response.url, response.headers["Location"])).hostname
        if host != urlsplit(response.url).hostname:
            response.close()
            raise _Fault(f"the mirror redirects to another host, {host}")


def _copy(chunks: Iterator[bytes], file: BinaryIO, name: str, sources: list[Source]) -> None:
    file.seek(0)
    file.truncate()
    largest, digest = max(source.size for source in sources), hashlib.sha256()
    with progress(name, largest, in_bytes=True) as advance:
        for chunk in chunks:
            if file.tell() + len(chunk) > largest:
                raise _Fault("is larger than the published file, so its SHA-256 cannot match")
            digest.update(chunk)
            file.write(chunk)
            advance(len(chunk))
    if all(digest.hexdigest() != source.sha256 for source in sources):
        raise _Fault(f"is not the published file: its SHA-256 is {digest.hexdigest()}")
