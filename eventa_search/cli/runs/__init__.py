"""Commands for batches of queries and their scores."""
