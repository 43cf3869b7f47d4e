"""Processes, files and signals: the only code that touches them directly."""
