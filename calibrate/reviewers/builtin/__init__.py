"""`review`: a model reviewer that needs only a model's name."""
