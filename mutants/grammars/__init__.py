"""A table for each language that has no operators. That is all that past bugs and model-written plants need."""
