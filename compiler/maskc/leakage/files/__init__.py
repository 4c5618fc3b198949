"""Measured traces: `.npz`, `.npy` and `.trs` files, read in bounded memory."""
