def init() -> int:
    raise NotImplementedError
