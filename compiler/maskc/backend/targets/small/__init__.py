"""Completes `scalar/` for a core whose instructions cost the same in any order.

Such a core is a `SmallCore` (`core.py`), which is mostly tables, and a subclass of `SmallLinkage`.
It keeps one scratch register for public values. `target.py` puts the parts together.
"""
