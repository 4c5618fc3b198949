"""Run any ARMv7E-M integer code on symbols: assembly by hand, or what a C compiler makes.

It takes a `Firmware`, and the description of a function's arguments. It gives the same graph and
transitions as the run of a kernel, in the same model of leakage. A kernel may do only what a gadget
needs, so `decoders/thumb.py` refuses the rest; here every instruction has its exact meaning.
"""
