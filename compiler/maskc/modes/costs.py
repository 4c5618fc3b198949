"""What a mode's calls of the kernel cost, and how often it can afford to refresh a key."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from maskc.frontend.extend import PREFIX
from maskc.modes.table import MODES
from maskc.output.report import Cost, ModeCost, ModeReport, Report, duration

_MOST_OVERHEAD = 0.025
"""Refreshing may add 3% in all. The rest is left for the C code that counts and calls."""
_Calls = Mapping[str, float]
"""Functions of the kernel, and how often each is called."""


def calls_per_refresh(report: Report, port: str, export: str) -> int:
    """The least power of two at which refreshing `port` adds little to the calls of `export`.

    It adds little to both time and random bytes, so the price of a random word does not matter.
    """
    return _affordable(report["ports"][port]["refresh"], report["exports"][export])


def hash_refresh_blocks(report: Report, stride: int) -> int:
    """Each power meets one block of a run, so its refresh is weighed against that block's work."""
    port, export = ("powers", "add_products") if stride > 1 else ("factor", "hash_block")
    return stride * calls_per_refresh(report, PREFIX + port, PREFIX + export)


def _affordable(refresh: Cost, call: Cost) -> int:
    overhead = duration(refresh) / duration(call)
    if call["random_bytes"]:
        overhead = max(overhead, refresh["random_bytes"] / call["random_bytes"])
    calls = 1
    while overhead / calls > _MOST_OVERHEAD:
        calls *= 2
    return calls


def mode_costs(report: Report, name: str, facts: Mapping[str, Any]) -> ModeReport:
    """For encrypting, or making a tag, from clear bytes to clear bytes under a key that is set."""
    block_bytes, each_block, each_message = _calls(name, facts)
    return ModeReport(
        per_message=_total(report, each_message, facts),
        per_kib=_total(report, {f: n * 1024 / block_bytes for f, n in each_block.items()}, facts),
        blocks_abreast=facts.get("width", 1),
        refresh_blocks=facts.get("refresh_blocks"),
    )


def _calls(name: str, facts: Mapping[str, Any]) -> tuple[int, _Calls, _Calls]:
    """So many bytes of a long message, the calls for them, and the further calls for a message."""
    mode, window, rate = MODES[name], facts["window_bytes"], facts["rate"]
    add = {"clear_encode": 1, "add_clear": 1, "clear_wipe": 1}
    show = {"show": 1, "clear_decode": 1, "clear_wipe": 1}
    opening = _sum(show, {"kept_encode": 1}) if mode.interface != "cipher" else {"kept_encode": 1}
    keyed = {"keys_refresh": 1}
    share = {"keys_refresh": 1 / facts["refresh_blocks"]} if "refresh_blocks" in facts else {}
    batch = _sum({"encrypt_all": 1}, _times(share, facts.get("width", 1)))
    chained = _sum(add, {"encrypt_first": 1}, share)
    in_runs: _Calls = {}
    if windows := facts.get("run_windows"):
        one_run = dict.fromkeys(("run_encode", "keystream", "run_decode", "run_wipe"), 1 / windows)
        in_runs = _sum(one_run, _times(share, facts["width"]))
    match mode.core:
        case "counter":
            counters = "state_encode" if "cipher" in facts else "counters_encode"
            return window, in_runs or _sum(batch, show, {counters: 1}), _sum(opening, keyed)
        case "cbc":
            return rate, _sum(chained, show), _sum(opening, keyed, {"state_refresh": 1})
        case "cmac":
            last = {"state_refresh": 1, "text_refresh": 2, "add_text": 1}
            return rate, chained, _sum(opening, keyed, last)
        case "ccm":
            step = _sum(batch, {"clear_encode": 1, "next_counter": 1, "clear_wipe": 1})
            last = {"state_refresh": 1, "encrypt_mac": 1, "kept_encode": 1}
            return rate, _sum(step, show), _sum(opening, keyed, step, last)
        case "gcm":
            counted = _sum(batch, add, {"state_wipe": 1, "state_refresh": 1})
            keys, product, run = _hash_calls(facts["stride"], facts["hash_refresh_blocks"])
            hashed = _times(run, facts["width"] / facts["stride"])
            each = _sum(in_runs or _sum(counted, show), hashed)
            last = {"copy": facts["width"] > 1, "hash_refresh": 1, "add_hash": 1}
            return window, each, _sum(opening, keyed, keys, counted, product, last)
        case "duplex":
            steps = (
                "key_refresh",
                "nonce_encode",
                "start",
                "separate",
                "finish",
                "state_refresh",
                "add_text",
            )
            each = dict.fromkeys(("run_encode", "crypt", "run_decode", "run_wipe"), 1)
            return rate * facts["run_blocks"], each, _sum(opening, add, dict.fromkeys(steps, 1))
        case "sponge":
            each = _sum(add, {"/f1600": 1})
            return rate, each, _sum(opening, each, {"state_refresh": 1, "copy": mode.is_keyed})
    each = _sum(add, {"/compress": 1, "state_wipe": 1, "state_refresh": 1})
    last = {f"/{facts['chain']}_refresh": 2, "to_block": 2}
    return rate, each, _sum(opening, _times(each, 2), last)


def _hash_calls(stride: int, refresh_blocks: int) -> tuple[_Calls, _Calls, _Calls]:
    """GHASH's calls to refresh its key, to hash one block, and to hash a run of `stride`."""
    if stride == 1:
        keys: _Calls = {"factor_refresh": 1}
        product = {"block_encode": 1, "hash_block": 1}
        run: _Calls = product
    else:
        keys = {"powers_refresh": stride / 4}
        product = {"blocks_encode": 1, "add_products": 1}
        run = _sum(_times(product, stride / 4), {"push_power": 3, "powers_wipe": 2, "carry": 1})
    return keys, product, _sum(run, _times(keys, stride / refresh_blocks))


def _times(calls: _Calls, factor: float) -> _Calls:
    return {function: count * factor for function, count in calls.items()}


def _sum(*parts: _Calls) -> _Calls:
    functions = dict.fromkeys(function for part in parts for function in part)
    return {function: sum(part.get(function, 0) for part in parts) for function in functions}


def _total(report: Report, calls: _Calls, facts: Mapping[str, Any]) -> ModeCost:
    costs = [(_cost(report, name, facts), count) for name, count in calls.items() if count]
    cycles = sum(duration(cost) * count for cost, count in costs)
    random_bytes = sum(cost["random_bytes"] * count for cost, count in costs)
    return ModeCost(
        cost=round(cycles + report["random_cost"] * random_bytes / 4),
        cycles=None if costs[0][0]["cycles"] is None else round(cycles),
        instructions=round(sum(cost["instructions"] * count for cost, count in costs)),
        random_bytes=round(random_bytes),
    )


def _cost(report: Report, function: str, facts: Mapping[str, Any]) -> Cost:
    """A name that starts with a slash is the circuit's own."""
    name = function[1:] if function.startswith("/") else PREFIX + function
    if name in report["exports"]:
        return report["exports"][name]
    port, _, kind = name.rpartition("_")
    ports: Mapping[str, Any] = report["ports"]
    found: Cost = ports[facts["state_port"] if port == PREFIX + "state" else port][kind]
    return found
