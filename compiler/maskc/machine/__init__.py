"""Machine code read back: a build assembled, decoded and executed, for `verify` and `leakage`.

Takes a folder (`folder/`), links it (`image.py`) and runs its functions on symbols (`calls/`,
`decoders/`, `symbolic/`) or on numbers (`emulator/`). Gives traces, and the gadgets in them
(`recognition/`). `firmware.py` reads a user's ELF file, and `foreign/` runs any code in it. Trusts
the toolchain, capstone and Unicorn, and imports no pass or back end.
"""
