"""Takes the syntax trees of `.mc` files, and gives a `Circuit`, by running them at compile time.

`modules.py` follows imports, and `names.py` checks names, on which all later steps rely. Start at
`exports.py`, which has `elaborate.py` run each export and collect its gates in a `Graph`.
A new built-in function, or the meaning of an operator, goes in `operations/`.
"""
