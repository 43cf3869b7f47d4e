"""The one caller of code hosts' APIs."""
