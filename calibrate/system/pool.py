"""Side-by-side work that stops, child processes included, when its caller does."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from typing import TypeVar

from calibrate.system.listener import Listener
from calibrate.system.signals import STOP_SIGNALS

Item = TypeVar("Item")
Question = TypeVar("Question", bound=Hashable)
Result = TypeVar("Result")

MOST_WORKERS = 8

_worker = threading.local()


def cancelled() -> bool:
    """Whether the pool that runs this thread has been abandoned."""
    return any(stop.is_set() for stop in getattr(_worker, "stops", ()))


def pause(seconds: float) -> None:
    """A sleep that ends when the pool is abandoned."""
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        if cancelled():
            raise KeyboardInterrupt
        time.sleep(min(left, 0.1))


def each_once(
    work: Callable[[Question], Result],
    questions: Iterable[Question],
    jobs: int,
    listener: Listener,
    label: str,
) -> dict[Question, Result]:
    """Equal questions are asked once, so that copies get one answer."""
    distinct = list(dict.fromkeys(questions))
    with listener.progress(label, len(distinct)) as advance:
        return dict(zip(distinct, parallel(work, distinct, jobs, advance), strict=True))


def parallel(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    jobs: int,
    on_done: Callable[[int], None] = lambda _done: None,
) -> list[Result]:
    """Results in the order of `items`. The first exception ends the rest and is raised."""
    if jobs == 1 or len(items) <= 1:
        results = []
        for item in items:
            results.append(work(item))
            on_done(len(results))
        return results
    stop = threading.Event()
    stops = (*getattr(_worker, "stops", ()), stop)
    pool = ThreadPoolExecutor(jobs, initializer=lambda: setattr(_worker, "stops", stops))
    try:
        futures = [pool.submit(work, item) for item in items]
        for done, future in enumerate(as_completed(futures), 1):
            future.result()
            on_done(done)
        return [future.result() for future in futures]
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def on_all_cores(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Iterator[Result]]:
    """For work that is bound by Python itself: results in order, as they come. Enter it before any thread starts."""
    workers = min(cores(), len(items), MOST_WORKERS)
    if workers < 2 or threading.active_count() > 1:  # A fork would copy another thread's locks, held.
        yield map(work, items)
        return
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _become_worker)
    try:
        yield pool.map(work, items)
    finally:
        pool.shutdown(cancel_futures=True)


def _become_worker() -> None:
    for number in STOP_SIGNALS:  # The parent decides when to stop.
        signal.signal(number, signal.SIG_IGN)
    # When one worker dies, the pool ends the others with this signal, and waits for them.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)

    def end_with_parent() -> None:
        parent = os.getppid()
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
