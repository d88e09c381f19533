"""What the model is asked, and how the asking is laid out for it."""
