"""Pure functions from judged reviews to scores, intervals and gate results."""
