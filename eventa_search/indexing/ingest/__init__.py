"""Articles and photos into the catalogue, and out of it."""
