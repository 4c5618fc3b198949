"""Netlists from other tools: a reader for each format, and one way from there to a circuit."""
