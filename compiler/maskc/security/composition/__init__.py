"""Composition rules: whether a word program of secure gadgets is secure as a whole.

`typed` is cheap and cautious. `tight` is exact for ANDs, and works on `parts`: those that `summary`
finds in each export, and those that `flatten` finds across calls. `check` applies the rule that a
program claims. All take the gadgets' properties on trust from `security.gadgets`, and cover any
sequence of calls of the exports.
"""
