"""Users' photo files: finding them, and reading what they say of themselves."""
