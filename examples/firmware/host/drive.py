"""Drive the firmware: check its answers, or run the inputs of a fixed-versus-random test."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random, SystemRandom
from typing import NamedTuple

import lines
import reference
from simpleserial import RefusalError, Status, TargetError
from target import Target, share

# FIPS 197, appendix C.1.
KEY = bytes(range(16))
PLAINTEXT = bytes(range(0, 256, 17))


class Encryption(NamedTuple):
    fixed: bool
    plaintext: bytes
    ciphertext: bytes


def start(target: Target, key: bytes, masks_on: bool, random: Random) -> None:
    """From any state to one with this key. The host gives a seed only if the board has none."""
    target.reset()
    target.switch_masks(masks_on)
    info = target.info()
    shares = share(key * info.blocks, info.shares, random if masks_on else None)
    try:
        target.set_key_shares(shares)
    except RefusalError as refusal:
        if refusal.status != Status.NO_RANDOMNESS:
            raise
        print("the target has no randomness, so the host gives it a seed", file=sys.stderr)
        target.seed(random.randbytes(32))
        target.set_key_shares(shares)


def _expect(found: bytes, expected: bytes) -> None:
    if found != expected:
        raise TargetError(f"the ciphertext is {found.hex()}, and should be {expected.hex()}")


def fixed_versus_random(
    target: Target, key: bytes, fixed: bytes, random: Random
) -> Iterator[Encryption]:
    """Each step is one trigger, in a group chosen by a coin. Only shares reach the target."""
    info = target.info()
    while True:
        is_fixed = bool(random.getrandbits(1))
        blocks = [fixed if is_fixed else random.randbytes(16) for _ in range(info.blocks)]
        plaintext = b"".join(blocks)
        shares = share(plaintext, info.shares, random if info.masks_on else None)
        ciphertext = reference.xor(*target.encrypt_shares(shares))
        _expect(ciphertext, b"".join(reference.encrypt(key, b, info.rounds) for b in blocks))
        yield Encryption(is_fixed, plaintext, ciphertext)


def check(target: Target, key: bytes, plaintext: bytes, random: Random) -> bytes:
    """Encrypts from shares, and then as the stock scripts do."""
    next(fixed_versus_random(target, key, plaintext, random))
    target.set_key(key)
    ciphertext = target.encrypt(plaintext)
    _expect(ciphertext, reference.encrypt(key, plaintext, target.info().rounds))
    return ciphertext


def block(text: str) -> bytes:
    if len(value := bytes.fromhex(text)) != 16:
        raise ValueError(text)
    return value


def seconds(text: str) -> float:
    if not 0 < (value := float(text)) <= 86_400:
        raise argparse.ArgumentTypeError("give more than 0 seconds, and at most a day")
    return value


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=("check", "campaign"))
    where = parser.add_mutually_exclusive_group(required=True)
    where.add_argument("--qemu", type=Path, metavar="ELF", help="boot this image in QEMU")
    where.add_argument("--port", metavar="DEVICE", help="use this serial port")
    parser.add_argument(
        "--board", choices=lines.MACHINES, default=lines.USUAL_BOARD, help="what QEMU emulates"
    )
    parser.add_argument("--key", type=block, default=KEY, metavar="HEX")
    parser.add_argument("--plaintext", type=block, default=PLAINTEXT, metavar="HEX")
    parser.add_argument("--count", type=int, default=1000, help="encryptions in a campaign")
    parser.add_argument("--masks-off", action="store_true", help="make all masks zero")
    parser.add_argument("--seed", type=int, help="repeat the host's random choices")
    parser.add_argument("--timeout", type=seconds, default=20, metavar="SECONDS")
    return parser


def _run(target: Target, chosen: argparse.Namespace) -> None:
    random = SystemRandom() if chosen.seed is None else Random(chosen.seed)
    start(target, chosen.key, not chosen.masks_off, random)
    if chosen.job == "check":
        ciphertext = check(target, chosen.key, chosen.plaintext, random)
        print(*(f"{name}={value}" for name, value in target.info()._asdict().items()))
        print(f"ciphertext={ciphertext.hex()}")
        return
    print("group,plaintext,ciphertext")
    campaign = fixed_versus_random(target, chosen.key, chosen.plaintext, random)
    for _ in range(chosen.count):
        fixed, plaintext, ciphertext = next(campaign)
        print("fixed" if fixed else "random", plaintext.hex(), ciphertext.hex(), sep=",")


def main(arguments: Sequence[str] | None = None) -> int:
    chosen = _parser().parse_args(arguments)
    if chosen.qemu:
        connection = lines.emulated(chosen.qemu, chosen.timeout, board=chosen.board)
    else:
        connection = lines.serial_port(chosen.port, chosen.timeout)
    try:
        with connection as line:
            _run(Target(line), chosen)
    except (TargetError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
