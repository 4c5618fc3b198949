"""An enum for the keys of hot dictionaries."""

from enum import Enum


class Key(Enum):
    """`Enum` hashes a member's name in Python code, which is slow."""

    __hash__ = object.__hash__
