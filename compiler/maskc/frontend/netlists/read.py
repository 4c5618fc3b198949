"""From the text of a netlist in any format to a `Circuit`."""

from __future__ import annotations

from maskc.errors import MaskcError
from maskc.frontend.netlists.blif import read_blif
from maskc.frontend.netlists.bristol import read_fashion, read_old
from maskc.frontend.netlists.formats import FORMATS, detect_format
from maskc.frontend.netlists.lowering import lower
from maskc.frontend.netlists.netlist import Netlist
from maskc.frontend.netlists.peralta import read_peralta
from maskc.frontend.netlists.slp import read_slp
from maskc.frontend.netlists.usuba import read_usuba
from maskc.frontend.netlists.verilog import read_verilog, synthesize
from maskc.frontend.netlists.yosys_json import read_yosys_json
from maskc.frontend.table_book import TableBook
from maskc.ir.circuit import Circuit, NetlistOrigin
from maskc.ir.source import Source
from maskc.options import NetlistOptions

_FLAT = {
    "slp": read_slp,
    "peralta": read_peralta,
    "bristol-fashion": read_fashion,
    "bristol-old": read_old,
}
_WITH_A_TOP = {"yosys-json": read_yosys_json, "blif": read_blif}


def find_origin(source: Source, options: NetlistOptions) -> NetlistOrigin | None:
    """None for a source in maskc's own language. Only this step may run Yosys."""
    if (found := detect_format(source)) is None:
        return None
    return NetlistOrigin(found, options, synthesize(source) if found == "verilog" else "")


def read_netlist(source: Source, origin: NetlistOrigin, book: TableBook) -> Netlist:
    top = origin.options.top
    if origin.format == "verilog":
        return read_verilog(source, origin.gates, top)
    if origin.format == "usuba":
        return read_usuba(source, top, book)
    if origin.format in _WITH_A_TOP:
        return _WITH_A_TOP[origin.format](source, top)
    if top is not None:
        message = f"--top: '{source.path}' ({FORMATS[origin.format]}) has no modules"
        raise MaskcError(message, "leave the option out")
    return _FLAT[origin.format](source)


def netlist_circuit(name: str, source: Source, origin: NetlistOrigin, book: TableBook) -> Circuit:
    ports, export, _ = lower(read_netlist(source, origin, book), origin.options)
    return Circuit(
        name, ports, {export.name: export}, (), (source,), ({},), (), book.tables, netlist=origin
    )
