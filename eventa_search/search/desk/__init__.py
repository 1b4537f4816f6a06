"""A picture desk's questions: searching, browsing, counting, and more of the same."""
