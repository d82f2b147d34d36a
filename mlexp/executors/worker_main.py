"""What runs inside a worker process.

It reads pickled `(job, dataset or None)` pairs, and answers each with its records and then None.
It writes `MARK` once as it starts, and then before each answer. Anything else on that pipe is the
traceback of a dying process.
"""

import faulthandler
import os
import pickle
import queue
import signal
import sys
import threading
import traceback
from collections.abc import Mapping
from contextlib import suppress
from typing import IO, Any, NoReturn

MARK = b"\0"
ONE_THREAD = dict.fromkeys(
    (
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "MKL_NUM_THREADS",
        "BLIS_NUM_THREADS",
        "VECLIB_MAXIMUM_THREADS",
    ),
    "1",
)

_inherited_streams: list[object] = []


def serve_spawned(lifeline: int | None) -> NoReturn:
    """Serve on the standard input and output of a fresh interpreter."""
    serve(os.dup(0), os.dup(1), lifeline, {})


def serve(
    requests: int, answers: int, lifeline: int | None, datasets: Mapping[str, Any]
) -> NoReturn:
    try:
        os.write(answers, MARK)
        _detach_from_terminal()
        _exit_with_driver(lifeline)
        _close_in_forks(answers)
        faulthandler.enable(answers, all_threads=False)
        with os.fdopen(answers, "wb", closefd=False) as pipe:
            _answer(os.fdopen(requests, "rb"), pipe, dict(datasets))
    except BaseException:
        os.write(answers, traceback.format_exc().encode(errors="replace"))
    finally:
        os._exit(1)


def _answer(requests: IO[bytes], pipe: IO[bytes], datasets: dict[str, Any]) -> None:
    from mlexp.engine.evaluate import evaluate, import_steps
    from mlexp.executors.deadline import deadline

    inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    while True:
        request = inbox.get()
        if isinstance(request, Exception):
            raise request
        job, dataset = request
        dataset = datasets.setdefault(job.dataset, dataset)
        if job.time_limit:
            # Import first, so that it does not count as fit time.
            import_steps(job)
        records = evaluate(job, dataset)
        while True:
            with deadline(job.time_limit, pipe.fileno()):
                record = next(records, None)
            pipe.write(MARK + pickle.dumps(record, pickle.HIGHEST_PROTOCOL))
            pipe.flush()
            if record is None:
                break


def _listen(requests: IO[bytes], inbox: queue.SimpleQueue[Any]) -> None:
    """Pass requests on, and end the process when the driver has gone, even during a fit."""
    try:
        while True:
            inbox.put(pickle.load(requests))
    except EOFError:
        if sys.platform != "win32":
            os.killpg(os.getpid(), signal.SIGKILL)
        os._exit(1)
    except Exception as error:
        inbox.put(error)


def _detach_from_terminal() -> None:
    """Ctrl-C is for the driver alone, and what a method prints must not mix with the results."""
    if sys.platform != "win32":
        os.setpgid(0, 0)
        signal.signal(signal.SIGTTOU, signal.SIG_IGN)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # joblib's tracker would report the clean-up after a stopped worker as a leak.
    filters = os.environ.get("PYTHONWARNINGS"), "ignore:resource_tracker"
    os.environ["PYTHONWARNINGS"] = ",".join(filter(None, filters))
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # a fork inherits the calling program's handler
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    # Kept alive, or a fork would flush what the driver had buffered in them a second time.
    _inherited_streams.extend([sys.stdout, sys.stderr])
    sys.stdout = sys.stderr = os.fdopen(
        2, "w", buffering=1, errors="backslashreplace", closefd=False
    )


def _exit_with_driver(lifeline: int | None) -> None:
    """Have Linux kill this process group when the lifeline closes, whoever holds the GIL."""
    if sys.platform == "linux" and lifeline is not None:
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpid())
            fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
            fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)


def _close_in_forks(answers: int) -> None:
    """A method's own child must not hold the pipe open, or a crash would go unnoticed."""
    if sys.platform != "win32":
        os.register_at_fork(after_in_child=lambda: os.dup2(2, answers, inheritable=False))
