"""The Python front end. Its modules import libcst, except `compiled` and `regions`."""
