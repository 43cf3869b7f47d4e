def split() -> int:
    raise NotImplementedError


def misses() -> int:
    raise NotImplementedError
