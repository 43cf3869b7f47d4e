"""Putting findings before a judge, and checking the judge."""
