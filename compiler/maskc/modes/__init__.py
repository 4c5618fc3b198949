"""A mode is exports in `circuits/modes/`, and a driver in C that holds no secret but by address.

`catalogue.py` compiles and runs with the modes of `table.py`. `families.py` finds the primitive in
the user's circuit, `frontend.extend` adds the modes' exports to it, and `drivers.py` renders
`templates/modes/`. `encase/` is apart: it wraps a cipher that is not masked.
"""
