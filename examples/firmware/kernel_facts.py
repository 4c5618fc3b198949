"""Write what the compiler and the linker must know of a kernel, from its report."""

import json
import sys
from pathlib import Path


def write_facts(folder: Path) -> None:
    report = json.loads((folder / "aes128.json").read_text(encoding="ascii"))
    ports, exports = report["ports"], report["exports"]
    facts = {
        "SHARES": report["shares"],
        "BLOCKS": report["blocks"],
        "ROUNDS": ports["round_keys"]["bytes"] // ports["key"]["bytes"] - 1,
        "RANDOM_WORDS": exports["encrypt"]["random_bytes"] // 4,
    }
    functions = [*exports.values(), ports["round_keys"]["refresh"]]
    stack = max(function["stack_bytes"] for function in functions)
    macros = "".join(f"#define KERNEL_{name} {value}\n" for name, value in facts.items())
    (folder / "kernel_facts.ld").write_text(f"KERNEL_STACK_BYTES = {stack};\n", encoding="ascii")
    (folder / "kernel_facts.h").write_text(macros, encoding="ascii")


if __name__ == "__main__":
    write_facts(Path(sys.argv[1]))
