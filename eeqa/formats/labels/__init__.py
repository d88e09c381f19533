"""Other tools' label formats."""
