"""Code that is copied beside the checkouts, and runs in the project's own Python.

That may be older than ours and lacks our packages, so these modules import only each other, the standard library
and, where the project has loaded it, Django.
"""
