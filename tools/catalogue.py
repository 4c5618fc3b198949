"""Write the catalogue of built-in circuits that `maskc list` prints. `make generated` runs this."""

import json
import re
from itertools import takewhile

from maskc.frontend.load import load_circuit
from maskc.ir.circuit import Circuit
from maskc.support import resources


def entry(circuit: Circuit) -> dict[str, object]:
    """Its description is the first sentence of its file."""
    comment = takewhile(lambda line: line.startswith("// "), circuit.sources[0].lines)
    text = " ".join(line.removeprefix("// ") for line in comment)
    exports = {
        export.name: {
            "inputs": {port: circuit.ports[port].type_name for port in export.inputs},
            "outputs": {port: circuit.ports[port].type_name for port in export.outputs},
        }
        for export in circuit.exports.values()
    }
    return {"description": re.split(r"(?<=\.) (?=[A-Z])", text)[0], "exports": exports}


def catalogue() -> dict[str, object]:
    return {name: entry(load_circuit(name)) for name in resources.built_in_circuits()}


if __name__ == "__main__":
    resources.catalogue_file().write_text(json.dumps(catalogue(), indent=1) + "\n")
