"""What a package needs to add operators of its own. Public, like `calibrate` itself."""

from mutants.python.operator import REMOVE, Mutation, operator
from mutants.python.tree import Site

__all__ = ["REMOVE", "Mutation", "Site", "operator"]
