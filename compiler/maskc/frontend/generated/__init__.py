"""The parser that ANTLR makes from grammar/Circuit.g4. Regenerate it with `make parser`."""
