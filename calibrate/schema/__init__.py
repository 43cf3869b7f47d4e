"""Every document that is stored or printed."""
