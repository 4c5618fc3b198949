"""Boolean functions as truth tables, and small circuits for them."""
