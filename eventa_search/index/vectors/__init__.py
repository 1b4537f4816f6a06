"""Raw vectors, and the structures derived to search them."""
