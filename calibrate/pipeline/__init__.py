"""A run, from a suite to its report."""
