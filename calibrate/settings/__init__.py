"""The options, and the config file."""
