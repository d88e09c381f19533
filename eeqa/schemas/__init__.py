"""Read, check, combine and draft schema files."""
