"""From raw text to the windows of words that a model reads."""
