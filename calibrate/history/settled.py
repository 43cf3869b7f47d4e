"""A cache for the results of tests, which keeps a doubtful result only until the plan ends."""

from collections.abc import Callable
from typing import Generic, TypeVar

from calibrate.store.result_cache import ResultCache

Value = TypeVar("Value")


class Settled(Generic[Value]):
    def __init__(self, cache: ResultCache[Value], is_lasting: Callable[[Value], bool]) -> None:
        self._cache, self._is_lasting = cache, is_lasting
        self._doubtful: dict[str, Value] = {}

    def is_kept(self, key: str) -> bool:
        return self._cache.get(key) is not None

    def is_known(self, key: str) -> bool:
        return key in self._doubtful or self.is_kept(key)

    def get_or_compute(self, key: str, work_out: Callable[[], Value]) -> Value:
        if key in self._doubtful:
            return self._doubtful[key]
        if known := self._cache.get(key):
            return known[0]
        value = work_out()
        if self._is_lasting(value):
            self._cache.put({key: value})
        else:
            self._doubtful[key] = value
        return value
