"""Traces from machine code: it runs once on symbols, and numpy replays what it does to data."""
