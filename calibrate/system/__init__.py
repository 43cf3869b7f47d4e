"""Processes, files, signals and text: the only code that touches them directly."""
