"""Train a model from labelled documents."""
