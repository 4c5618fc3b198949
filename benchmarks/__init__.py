"""Measures maskc, and writes docs/performance.md, its plot and the README's table of speeds.

`make bench` runs it all; `python -m benchmarks SECTION` prints one section and writes nothing.
A section is a function that returns pieces of Markdown by name. `page.py` lists the sections, and
puts their pieces into `performance.md.j2`, which holds the prose. No result is kept between runs.
Figures that cannot be measured here, those of others' code, are in `peers.py`.
"""
