"""Where a reviewer or a witness works."""
