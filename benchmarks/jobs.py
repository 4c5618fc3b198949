"""Whole jobs, from bytes to bytes and hardened as by default, each beside its peers."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from benchmarks import chacha, modes, peers
from benchmarks.builds import build_of, report_of
from benchmarks.peers import Rival
from benchmarks.tables import table
from maskc.machine.emulator.toolchain import find_toolchain

CORES = {"cortex-m0plus": "M0+", "rv32": "RV32", "neon": "A8"}
"""The targets besides the default."""


class Result(NamedTuple):
    name: str
    size: int | None
    """In bytes."""
    cycles: int
    words: int | None
    """Those that it draws."""
    rivals: Sequence[Rival] = ()
    core: str | None = None
    shares: int | None = None
    scheme: str | None = None
    driver: float | None = None

    @property
    def cost(self) -> int:
        return self.cycles + peers.RANDOM_COST * (self.words or 0)


class Job(NamedTuple):
    name: str
    circuit: str
    work: str | int
    """An export, or the bytes of a message for the build's mode."""
    options: dict[str, Any]
    rivals: Sequence[Rival] = ()
    in_readme: bool = False


def _jobs_of(name: str, circuit: str, **common: Any) -> Callable[..., Job]:
    def job(work: str | int, *rivals: Rival, in_readme: bool = False, **options: Any) -> Job:
        return Job(name, circuit, work, common | options, rivals, in_readme)

    return job


_aes = _jobs_of("AES-128", "aes128")
_key_setup = _jobs_of("AES-128 key set-up", "aes128")
_speck = _jobs_of("Speck64/128", "speck64_128")
_ctr, _cbc, _cmac, _ccm, _gcm = (
    _jobs_of(f"AES-{mode.upper()}", "aes128", mode=mode)
    for mode in ("ctr", "cbc", "cmac", "ccm", "gcm")
)
_ascon = _jobs_of("Ascon-AEAD128", "ascon", mode="aead")
_shake = _jobs_of("SHAKE256", "keccak", mode="shake256")
_kmac = _jobs_of("KMAC256", "keccak", mode="kmac256")
_hmac = _jobs_of("HMAC-SHA-256", "sha256", mode="hmac")
_chacha20 = _jobs_of("ChaCha20", "chacha20", mode="stream")

BLOCKS = [
    _aes("encrypt", *peers.BLOCK[2], in_readme=True),
    _aes("encrypt", *peers.BLOCK[3], shares=3),
    _aes("encrypt", *peers.BLOCK[4], shares=4, in_readme=True),
    _aes("encrypt", *peers.TWO_BLOCKS, blocks=2),
    _aes("encrypt", *peers.TWO_BLOCKS, blocks=2, scheme="pool", in_readme=True),
    _key_setup("expand_key", peers.KEY_SETUP, in_readme=True),
    _speck("encrypt", peers.SPECK),
    _speck("encrypt", peers.SPECK, scheme="pool"),
]
MESSAGES = [
    _ctr(1024),
    _ctr(256, shares=4),
    _cbc(1024),
    _cmac(64),
    _cmac(1024),
    _ccm(64),
    _ccm(1024),
    _gcm(16),
    _gcm(1024),
    _gcm(1024, scheme="pool"),
    _ascon(1024, peers.AEAD[2], in_readme=True),
    _ascon(1024, peers.AEAD[3], shares=3),
    _ascon(1024, peers.AEAD[2], scheme="pool", in_readme=True),
    _shake(32, peers.KECCAK_F, peers.SPONGE),
    _shake(1024),
    _shake(32, peers.KECCAK_F, peers.SPONGE, scheme="pool"),
    _kmac(64, peers.SPONGE),
    _hmac(64),
    _hmac(1024),
    _chacha20(256, peers.CHACHA20),
]
MLKEM = [
    Job(f"`{export}`", "mlkem", export, {"shares": shares}, peers.MLKEM.get((export, shares), ()))
    for export in ("to_message", "from_message", "noise", "compare768")
    for shares in (2, 3)
]
OTHER_CORES = [
    *(
        job
        for target, kernel in peers.SMALL_AES.items()
        for job in (
            _aes("encrypt", *kernel[2], target=target, blocks=2),
            _aes("encrypt", *kernel[4], target=target, blocks=2, shares=4),
            _aes("encrypt", *kernel[2], target=target, blocks=2, scheme="pool"),
            _ascon(1024, peers.SMALL_AEAD[target], target=target, scheme="pool"),
        )
    ),
    _aes("encrypt", target="neon", scheme="gpss", shares=4),
]
TABLES = {"blocks": BLOCKS, "messages": MESSAGES, "mlkem": MLKEM, "other_cores": OTHER_CORES}
"""By their names in the template."""
REFILL_WORDS = 512


def measure(job: Job) -> Result:
    report, size, driver = report_of(job.circuit, **job.options), None, None
    if isinstance(job.work, int):
        size = job.work
        calls, driver = modes.run_message(build_of(job.circuit, **job.options), size)
    elif job.circuit == "mlkem":
        calls = _between_shares(report, job.work)
    else:
        calls = [total := report["exports"][job.work]["total"]]
        size = sum(report["ports"][port]["bytes"] for port in total["encoded"])
    cycles = sum(call["cycles"] for call in calls)
    words = sum(call["random_bytes"] for call in calls) // 4
    build = CORES.get(report["target"]), report["shares"], report["scheme"]
    return Result(job.name, size, cycles, words, job.rivals, *build, driver)


def _between_shares(report: Any, export: str) -> list[Any]:
    """The calls that a larger masked program would make: its secrets never leave their shares."""
    calls = [call := report["exports"][export]]
    for names, secret, public in (
        (call["inputs"], "from_shares", "encode"),
        (call["outputs"], "to_shares", "decode"),
    ):
        ports = (report["ports"][name] for name in names)
        calls += (port[secret if port["secret"] else public] for port in ports)
    return calls


def refill(rounds: int) -> Result:
    cycles = chacha.refill_cycles(chacha.link(find_toolchain("cortex-m4"), rounds), REFILL_WORDS)
    return Result(f"`maskc_chacha{rounds}.h`", 4 * REFILL_WORDS, cycles, None)


def headline(results: Iterable[Result]) -> str:
    """The README's table."""
    return table_of(result._replace(driver=None) for result in results)


def table_of(results: Iterable[Result]) -> str:
    """A column that no row fills is left out."""
    rows = [_cells(result) for result in results]
    headings = [name for name in rows[0] if any(row[name] is not None for row in rows)]
    return table("|".join(headings), ([row[name] for name in headings] for row in rows))


def _cells(result: Result) -> dict[str, object]:
    return {
        "Job": result.name,
        "Core": result.core,
        "Bytes": result.size,
        "Shares": result.shares,
        "Scheme": result.scheme and f"`{result.scheme}`",
        "Cycles": result.cycles,
        "Random words": result.words,
        "Driver, %": None if result.driver is None else 100 * result.driver,
        "Cost": result.cost,
        "Peers' cost": "; ".join(_rival_text(each, result.cost) for each in result.rivals) or None,
    }


def _rival_text(rival: Rival, our_cost: int) -> str:
    text = f"{rival.label} {rival.cost:,}"
    return f"**{text}**" if rival.cost < our_cost else text
