"""The SQLite catalogue: the articles and photos themselves."""
