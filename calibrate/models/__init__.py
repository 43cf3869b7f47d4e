"""Reaching a model, whatever its role: one spec, one identity, one cache."""
