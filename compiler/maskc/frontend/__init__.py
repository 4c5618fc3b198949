"""Source text to `Circuit`."""
