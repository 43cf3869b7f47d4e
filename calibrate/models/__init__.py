"""Reaching a model, whatever it is asked for."""
