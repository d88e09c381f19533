"""Pages that show events, and the server. The pages need nothing from the `serve` extra."""
