"""Python. libcst is slow to import, so what `language` imports at once uses only `ast`."""
