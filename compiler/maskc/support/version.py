"""The version of maskc, which pyproject.toml reads from here, and that of its stored files."""

__version__ = "0.1.0"
JSON_FORMAT = 1
"""The `format` of the JSON files that maskc writes and later reads back."""
