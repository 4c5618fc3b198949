"""Print how compiling grows with a netlist. The one argument is a file in Bristol Fashion."""

import sys
import tempfile
from pathlib import Path

from measuring import row, timed

COPIES = (1, 10)


def chained(text: str, copies: int) -> str:
    """Each copy takes the outputs of the one before as its first inputs."""
    (_, wires), inputs, outputs, *gates = filter(None, map(str.split, text.splitlines()))
    given, made = (sum(map(int, ports[1:])) for ports in (inputs, outputs))
    inner = int(wires) - given
    names, lines = {wire: wire for wire in range(given)}, []
    for copy in range(copies):
        for count, _, *read, written, gate in gates:
            names[int(written)] = int(written) + copy * inner
            wired = (str(names[int(wire)]) for wire in (*read, written))
            lines.append(" ".join((count, "1", *wired, gate)))
        names |= {wire: names[int(wires) - made + wire] for wire in range(min(given, made))}
    header = f"{len(lines)} {given + copies * inner}", " ".join(inputs), " ".join(outputs)
    return "\n".join((*header, *lines))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    row("Gates", "Compile")
    row("--:", "--:")
    for copies in COPIES:
        with tempfile.TemporaryDirectory() as folder:
            netlist = Path(folder, "chain.txt")
            netlist.write_text(text := chained(Path(sys.argv[1]).read_text(), copies))
            row(f"{int(text.split()[0]):,}", timed("compile", str(netlist), "-o", folder))
