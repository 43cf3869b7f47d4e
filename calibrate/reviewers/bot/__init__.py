"""A bot that reviews pull requests, as the reviewer."""
