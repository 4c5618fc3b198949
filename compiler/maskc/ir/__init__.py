"""The data that passes hand to one another: circuit, word program and share program."""
