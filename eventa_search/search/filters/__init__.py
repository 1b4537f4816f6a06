"""From conditions to the rows that meet them."""
