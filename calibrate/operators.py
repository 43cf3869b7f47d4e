"""What a package needs to add operators of its own. Public, like `calibrate` itself."""

from mutants.operator import operator
from mutants.python.mutation import REMOVE, Mutation
from mutants.python.tree import Site

__all__ = ["REMOVE", "Mutation", "Site", "operator"]
