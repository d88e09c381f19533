"""The model folder's format, and the built-in model."""
