"""A person's decisions on findings that match no plant."""
