"""From the text of a netlist in any format to a `Circuit`."""

from __future__ import annotations

from maskc.errors import MaskcError
from maskc.frontend.netlists.formats import FORMATS, Given, detect_format
from maskc.frontend.netlists.lowering import lower
from maskc.frontend.netlists.netlist import Netlist
from maskc.frontend.table_book import TableBook
from maskc.ir.circuit import Circuit, NetlistOrigin
from maskc.ir.source import Source
from maskc.options import NetlistOptions


def find_origin(source: Source, options: NetlistOptions) -> NetlistOrigin | None:
    """None for a source in maskc's own language. Only this step may run Yosys."""
    if (found := detect_format(source)) is None:
        return None
    return NetlistOrigin(found, options, FORMATS[found].synthesize(source))


def read_netlist(source: Source, origin: NetlistOrigin, book: TableBook) -> Netlist:
    row, top = FORMATS[origin.format], origin.options.top
    if top is not None and not row.has_modules:
        message = f"--top: '{source.path}' ({row.title}) has no modules"
        raise MaskcError(message, "leave the option out")
    return row.read(Given(source, top, origin.gates, book))


def netlist_circuit(name: str, source: Source, origin: NetlistOrigin, book: TableBook) -> Circuit:
    ports, export, _ = lower(read_netlist(source, origin, book), origin.options)
    return Circuit(
        name, ports, {export.name: export}, (), (source,), ({},), (), book.tables, netlist=origin
    )
