"""A course on disk: its settings, seed and assignments, and the keys derived from them."""
