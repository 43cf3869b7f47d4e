def serve() -> int:
    raise NotImplementedError
