"""Let a document's sure events settle its doubtful ones."""
