"""The three programs that passes hand to one another, with their evaluator and printers.

A `circuit` has gates on bits, `words` are operations on whole machine words, and `shares` are
blocks of operations on single shares. None of them names an instruction or a target: a program only
carries a `hardware.registers.Register`, which says how wide its words are. `evaluate` defines what
a circuit means, and every check of a result trusts it. `source_tests` runs a source's tests on it.
"""
