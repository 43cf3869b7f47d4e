"""`--source model`: subtle bugs that a model writes."""
