"""Records from a file of any format, and the tables that they make."""
