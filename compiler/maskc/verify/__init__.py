"""Checkers. They import no pass, so that a pass cannot vouch for itself."""
