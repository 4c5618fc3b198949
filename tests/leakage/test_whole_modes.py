"""`maskc leakage` on a whole call of a mode: its driver, its kernel and its refills."""

from pathlib import Path

import pytest

from helpers.leakage import found, run
from helpers.modes import TOY, mode_build
from helpers.targets import SMALL_CORES, only_small
from maskc.cli.commands.leakage.command import _script_for
from maskc.leakage.settings import Analysis, CodeChoice, Simulation
from maskc.leakage.simulation.simulate import simulate

INPUTS = "key=" + "01" * 16, "iv=" + "02" * 16, "plaintext=0304", "--entry", "ctr"
BRIEF = "-n", "2000", "--max-order", "1"


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "target", ["cortex-m4", *(pytest.param(t, marks=pytest.mark.slow) for t in SMALL_CORES)]
)
@pytest.mark.thorough
def test_it_passes_with_the_generator_in_the_trace_and_fails_if_the_driver_leaks(target):
    mode_build(TOY, "ctr", target=target).write("out")
    data = found("out", *INPUTS, *BRIEF)
    assert data["verdict"] == "none-found" and data["control"]["leaks"]
    with_masks_off = found("out", *INPUTS, *BRIEF, "--masks-off")
    assert with_masks_off["verdict"] == "failed"
    driver = Path("out/circuit_ctr.c")
    use = "    context->blocksEncrypted += blocks;\n"
    peek = "for (int n = 0; n < 2; n++) (void)((volatile uint32_t *)&context->keys)[n];"
    driver.write_text(driver.read_text().replace(use, use + peek))
    data = found("out", *INPUTS, *BRIEF)
    assert data["verdict"] == "failed"
    assert data["orders"]["1"]["peaks"][0]["origins"][0]["file"] == "circuit_ctr.c"


@only_small
@pytest.mark.sampled(quick=0, more=1)
def test_it_passes_on_a_small_core(target):
    mode_build(TOY, "ctr", target=target).write("out")
    data = found("out", *INPUTS, "-n", "400", "--max-order", "1", "--pairs", "none")
    assert data["verdict"] == "none-found" and data["control"]["leaks"]


@pytest.mark.thorough
def test_a_pooled_mode_passes():
    mode_build(TOY, "ctr", scheme="pool").write("out")
    data = found("out", *INPUTS, *BRIEF)
    assert data["verdict"] == "none-found" and data["control"]["leaks"]


@pytest.mark.thorough
def test_the_refill_is_recorded():
    mode_build(TOY, "ctr").write("out")
    fixed = dict(each.split("=") for each in INPUTS[:3])
    campaign = simulate(
        CodeChoice(folder=Path("out"), entry="ctr"),
        Simulation(fixed=fixed),
        Analysis(),
        _script_for,
    )
    files = {Path(campaign.locate(sample).file).name for sample in campaign.window[::20]}
    assert files >= {"maskc_chacha8.h", "circuit_kernel.S"}


@pytest.mark.thorough
def test_what_cannot_be_simulated_is_refused():
    mode_build(TOY, "ctr", target="neon").write("out")
    assert "only for a core with no vectors" in run("out", *INPUTS).output
    assert "cannot run from key" in run("out", INPUTS[0], "--entry", "ctr").output
