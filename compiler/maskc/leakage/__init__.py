"""Leakage evaluation: simulated or measured traces in, statistics and a report out."""
