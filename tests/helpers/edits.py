"""A build whose files a user has edited."""

import json
import re
from dataclasses import replace

import maskc


class Edited:
    def __init__(self, built):
        self.build, self.name = built, built.name
        self.files = dict(built.files)
        self.lines = self.files[f"{self.name}_kernel.S"].split("\n")

    def find(self, pattern, start=0, function=None):
        """The indices of the lines whose instruction or comment matches, in one function."""
        function = f"{self.name}_{function or next(iter(self.build.circuit.exports))}"
        first = max(start, self.lines.index(f"{function}:"))
        last = next(n for n, line in enumerate(self.lines) if f".size {function}," in line)
        return [n for n in range(first, last) if re.search(pattern, self.lines[n])]

    def operands(self, index):
        return self.lines[index].split("/*")[0].strip().split(" ", 1)[1].split(", ")

    def slot(self, name, function=None):
        """Where the prologue keeps a control word, as an operand."""
        index = self.find(rf"(str|sw).*/\* {name} \*/", function=function)[0]
        return ", ".join(self.operands(index)[1:]).strip()

    def sub(self, index, pattern, replacement):
        self.lines[index], count = re.subn(pattern, replacement, self.lines[index], count=1)
        assert count
        return self

    def set(self, index, text):
        """Several instructions may take the one line, so that line numbers stay."""
        self.lines[index] = f"    {text}"
        return self

    def before(self, index, text):
        return self.set(index, f"{text}; {self.lines[index].strip()}")

    def replace(self, suffix, old, new):
        assert old in self.files[self.name + suffix]
        self.files[self.name + suffix] = self.files[self.name + suffix].replace(old, new)
        return self

    def claim(self, **security):
        report = json.loads(self.files[f"{self.name}.json"])
        report["security"] |= security
        self.files[f"{self.name}.json"] = json.dumps(report)
        return self

    def result(self):
        return replace(
            self.build, files=self.files | {f"{self.name}_kernel.S": "\n".join(self.lines)}
        )

    def verify(self):
        [result] = maskc.verify_build(self.result())
        return result

    def finding(self, check, message="", status="failed"):
        """The first finding of this check and message. The build must have one, and not pass."""
        result = self.verify()
        assert not result.passed
        found = [f for f in result.findings if f.check == check and re.search(message, f.message)]
        assert found, result.findings
        assert found[0].status == status
        return found[0]
