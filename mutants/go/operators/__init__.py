"""The built-in operators. An example is the body of a function, or a whole function."""
