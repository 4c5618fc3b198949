"""Simulated traces of machine code. `simulate.py` turns some `Code` into a `Campaign`.

`recording.py` runs it once on the verifier's symbolic core, and notes each change of secret
storage. `tape.py` replays that with numpy on the inputs of `stimulus.py`, for many traces at once.
A new leakage effect needs no change here: once it is in a target's model in `security/storage.py`
and the core reports it through `Transitions.change` or `latch`, `--storage` simulates it. Only one
that is not the weight of an XOR of values needs a change in `recording.Watcher` and in the tape.
"""
