"""The host's side of ChipWhisperer's SimpleSerial v2.1."""

from enum import IntEnum
from typing import Protocol

MOST_DATA = 249


class Status(IntEnum):
    """As in status.h."""

    OK = 0
    BAD_COMMAND = 1
    BAD_CRC = 2
    TIMEOUT = 3
    BAD_LENGTH = 4
    STRAY_ZERO = 5
    NO_RANDOMNESS = 0x10
    NO_KEY = 0x11
    UNSUPPORTED = 0x12
    OUT_OF_ORDER = 0x13


class TargetError(Exception):
    """The target is silent, or what it says is wrong."""


class RefusalError(TargetError):
    def __init__(self, status: int) -> None:
        name = next((each.name for each in Status if each == status), "unknown")
        super().__init__(f"the target answered with status {status:#04x} ({name})")
        self.status = status


class Line(Protocol):
    """A serial port, as pyserial has it. `read` gives nothing once its time is up."""

    def write(self, data: bytes, /) -> object: ...

    def read(self, size: int, /) -> bytes: ...


def crc(data: bytes) -> int:
    total = 0
    for byte in data:
        total ^= byte
        for _ in range(8):
            total = total << 1 ^ (total >> 7) * 0x14D
    return total


def frame(fields: bytes) -> bytes:
    """With the CRC, stuffed, and ended by a zero."""
    runs = (fields + bytes([crc(fields)])).split(b"\0")
    return b"".join(bytes([len(run) + 1]) + run for run in runs) + b"\0"


def request(command: str, data: bytes = b"", subcommand: int = 0) -> bytes:
    if len(data) > MOST_DATA:
        raise ValueError(f"a packet holds at most {MOST_DATA} bytes")
    return frame(bytes([ord(command), subcommand, len(data)]) + data)


def read_packet(line: Line) -> tuple[str, bytes]:
    """The command and the data of a reply."""
    stuffed = bytearray()
    while (byte := line.read(1)) != b"\0" and len(stuffed) < 256:
        if not byte:
            raise TargetError("the target does not answer")
        stuffed += byte
    fields, at = bytearray(stuffed), 0
    while at < len(stuffed):
        fields[at] = 0
        at += stuffed[at]
    whole = at == len(fields) >= 4 and fields[2] == len(fields) - 4
    if not whole or crc(bytes(fields[1:-1])) != fields[-1]:
        raise TargetError(f"the target sent a damaged packet: {stuffed.hex()}")
    return chr(fields[1]), bytes(fields[3:-1])


def read_answer(line: Line) -> tuple[int, bytes]:
    """The status, and the data of all results before it."""
    results = b""
    while True:
        command, data = read_packet(line)
        if command == "e" and len(data) == 1:
            return data[0], results
        if command != "r":
            raise TargetError(f"the target sent an unexpected packet {command!r}")
        results += data


def call(line: Line, command: str, data: bytes = b"", subcommand: int = 0) -> bytes:
    line.write(request(command, data, subcommand))
    status, results = read_answer(line)
    if status != Status.OK:
        raise RefusalError(status)
    return results
