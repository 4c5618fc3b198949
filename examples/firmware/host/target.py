"""The firmware's commands."""

from random import Random
from typing import NamedTuple

from reference import xor
from simpleserial import Line, TargetError, call

PIECE_BYTES = 240


class Info(NamedTuple):
    shares: int
    blocks: int
    rounds: int
    masks_on: int
    masks_made_ahead: int


class Target:
    def __init__(self, line: Line) -> None:
        self.line = line

    def info(self) -> Info:
        found = call(self.line, "i")
        if len(found) != len(Info._fields):
            raise TargetError("the target runs some other firmware")
        return Info(*found)

    def reset(self) -> None:
        call(self.line, "x")

    def seed(self, seed: bytes) -> None:
        call(self.line, "m", seed)

    def switch_masks(self, on: bool) -> None:
        call(self.line, "o", bytes([on]))

    def set_key(self, key: bytes) -> None:
        call(self.line, "\1", key, subcommand=2)

    def encrypt(self, plaintext: bytes) -> bytes:
        return call(self.line, "\1", plaintext, subcommand=1)

    def set_key_shares(self, shares: list[bytes]) -> None:
        self._send_shares("K", shares)

    def encrypt_shares(self, shares: list[bytes]) -> list[bytes]:
        found, size = self._send_shares("P", shares), len(shares[0])
        if len(found) != size * len(shares):
            raise TargetError(f"the target returned {len(found)} bytes of shares")
        return _cut(found, size)

    def _send_shares(self, command: str, shares: list[bytes]) -> bytes:
        pieces = enumerate(_cut(b"".join(shares), PIECE_BYTES))
        return b"".join(call(self.line, command, piece, number) for number, piece in pieces)


def share(value: bytes, count: int, random: Random | None) -> list[bytes]:
    """With no source of randomness, the masks are zero."""
    masks = [
        random.randbytes(len(value)) if random else bytes(len(value)) for _ in range(count - 1)
    ]
    return [xor(value, *masks), *masks]


def _cut(data: bytes, size: int) -> list[bytes]:
    return [data[at : at + size] for at in range(0, len(data), size)]
