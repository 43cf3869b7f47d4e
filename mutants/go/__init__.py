"""Generated plants for Go."""
