"""The built-in operators. Their examples are bodies of methods, or members of a class."""
