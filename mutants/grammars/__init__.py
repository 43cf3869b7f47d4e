"""A table for each language that tree-sitter parses. That is all that past bugs and model-written plants need."""
