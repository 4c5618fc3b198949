"""Run one C function of a build on symbols, playing its caller and its source of random words.

Takes an image and a function, and gives a `Trace`, or an objection if the code breaks the C
interface. Trusts the decoders. Start at `Call` in `execution.py`, which takes its steps from
`program.py`. Random words come from `stream.py` (a `maskc_rng`) or `peripheral.py` (a hardware
generator, whose reader `draw_routine.py` checks).
"""
