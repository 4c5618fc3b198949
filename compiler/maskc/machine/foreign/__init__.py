"""Run any integer code for Cortex-M or RV32 on symbols, whether by hand or from a C compiler.

It takes a `Firmware`, and the description of a function's arguments. It gives the same graph and
transitions as the run of a kernel, in the same model of leakage. A kernel may do only what a gadget
needs, so `decoders/` refuses the rest; here every instruction has its exact meaning.
"""
