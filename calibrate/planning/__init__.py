"""From commits to a suite of proven plants."""
