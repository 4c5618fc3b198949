"""Spend fewer gadgets and random words on the ANDs of a word program.

`fill` puts narrow ANDs side by side in one word, as `grouping` chooses. `bilinear` makes one gadget
of ANDs that are only summed. Both rewrite a region at a time, through `rewriting`, and weigh their
choices by `prices`. They run before refreshes are placed, so the composition rule sees the words as
a probe does; `choose` keeps their result unless its refreshes cost more than it saves.
"""
