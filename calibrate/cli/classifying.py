def classify() -> int:
    raise NotImplementedError
