"""Generated plants for Java."""
