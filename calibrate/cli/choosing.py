def rank() -> int:
    raise NotImplementedError


def pool() -> int:
    raise NotImplementedError
