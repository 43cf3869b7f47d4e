"""A repository's past fixes: finding, filtering, proving and labelling them, and tracing each bug to its origin."""
