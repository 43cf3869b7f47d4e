"""`--source history`: the repository's own fixed bugs, as cases."""
