"""Code for residues. `code.py` makes a subroutine of the net of each operation, and `ports.py`
calls such subroutines to encode, decode and refresh. `security/modular/` has the nets.
"""
