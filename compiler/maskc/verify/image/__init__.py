"""Check that a user's linked file has the very code that was verified.

It takes the verifier's own link of a build, and the user's `Firmware`. Bytes must be equal, but for
addresses, which must lead to equal bytes. It trusts the assembler's list of where those are.
"""
