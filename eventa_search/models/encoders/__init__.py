"""The models of stages, which turn passages, queries and photos into vectors."""
