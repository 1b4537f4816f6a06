"""The steps that compare a query with one original."""
