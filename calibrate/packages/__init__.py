"""A repository's packages, as its manifests describe them."""
