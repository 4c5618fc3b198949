"""The tables of whole jobs and their plot, mostly on made-up results."""

import re
from xml.etree import ElementTree

import pytest
import unicorn

import maskc
from benchmarks import builds, jobs, modes, page, peers, plot
from maskc.machine.emulator.device import Device


def block(cost):
    return jobs.Result("AES-128", 16, cost - 2_000, 100, peers.BLOCK[2], shares=2, scheme="isw")


def test_the_peers_that_are_ahead_are_bold():
    others = "**Adomnicai and Peyrin† 6,272**; masked table† 7,226; ANSSI 22,279"
    row = f"|AES-128|16|2|`isw`|5,000|100|7,000|{others}|"
    assert jobs.table_of([block(7_000)]).splitlines()[2:] == [row]
    assert "**" not in jobs.table_of([block(6_272)])


def test_the_peers_pay_the_default_price():
    assert maskc.Options().random_cost == peers.RANDOM_COST


def test_the_page_opens_with_the_plot_and_all_jobs(monkeypatch):
    monkeypatch.setattr(jobs, "measure", lambda job: block(7_000)._replace(name=job.name))
    monkeypatch.setattr(jobs, "refill", lambda _: block(7_000))
    monkeypatch.setattr(plot, "svg", lambda _: "")
    pieces = page.whole_jobs()
    names = re.findall(r"{{ (\w+) }}", page.TEMPLATE.read_text(encoding="utf-8"))
    top, first, *_ = page.render(dict.fromkeys(names, "other") | pieces).split("\n## ")
    assert f"]({page.PLOT.name})" in top
    assert all(pieces[name] in first for name in pieces.keys() - page.OFF_THE_PAGE)


def test_a_bar_points_to_the_side_that_is_ahead():
    rivals = peers.Rival("faster", 4_000), peers.Rival("slower", 32_000)
    results = [block(8_000)._replace(rivals=rivals), block(9_000)._replace(rivals=())]
    [axes] = plot.draw(results).axes
    assert [bar.get_width() for bar in axes.patches] == [-1, 2]


def test_the_plot_is_reproducible_and_has_the_costs():
    text = plot.svg([block(7_000)])
    assert text == plot.svg([block(7_000)])
    shown = "".join(ElementTree.fromstring(text).itertext())
    assert all(part in shown for part in ("Modelled", "7,000", "6,272", "ANSSI"))


@pytest.mark.parametrize("target", ["cortex-m4", pytest.param("rv32", marks=pytest.mark.thorough)])
@pytest.mark.thorough
def test_a_message_accounts_for_what_the_core_runs(target, monkeypatch):
    """The difference of two lengths leaves out the setting of the key."""
    executed = []

    def counting(build):
        def count(*_):
            executed[-1] += 1

        executed.append(0)
        device = Device(build)
        device.emulator.core.hook_add(unicorn.UC_HOOK_CODE, count)
        return device

    monkeypatch.setattr(modes, "Device", counting)
    build = builds.build_of("ascon", mode="aead", shares=1, target=target)
    short, long = (
        sum(call["instructions"] for call in calls) / (1 - driver)
        for calls, driver in (modes.run_message(build, size) for size in (0, 100))
    )
    # The hook misses the few conditional instructions of the driver that are skipped.
    assert long - short == pytest.approx(executed[1] - executed[0], rel=0.003)
    assert short < executed[0]
