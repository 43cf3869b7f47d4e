"""Side-by-side work that stops, child processes included, when its caller does."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_worker = threading.local()


def cancelled() -> bool:
    """Whether the pool that runs this thread has been abandoned."""
    return any(stop.is_set() for stop in getattr(_worker, "stops", ()))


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
