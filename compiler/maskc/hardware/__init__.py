"""Facts of cores and peripherals on which the compiler and the verifier have to agree.

This is data from the vendors' manuals, and it is trusted: what each target has, register sizes,
carry-less multipliers and random number generators. Instructions are not here. The back end and
`machine` each describe those for themselves, so that an error in one shows.
"""
