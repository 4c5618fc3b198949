from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib
import pytest

import maskc
from maskc.explore.plot import check_plot_path, curves, draw, write_plot
from maskc.explore.question import Question
from maskc.explore.ranking import rank
from maskc.explore.search import explore
from maskc.support.errors import MaskcError


def explored(operator, **question):
    source = f"export fn f(secret a: u16, secret b: u16) -> (c: u16) {{ c = a {operator} b; }}"
    with ThreadPoolExecutor(1) as pool:
        return explore(maskc.parse(source), Question(**question), pool)


@pytest.fixture(scope="module")
def found():
    return explored("&", orders=(1, 3), schemes=("isw", "bcpz", "bdf"))


def lines(figure, panel=0):
    return {line.get_label(): line.get_xydata().tolist() for line in figure.axes[panel].lines}


def test_a_line_has_the_cheapest_build_at_each_share_count(found):
    drawn = lines(draw(found))
    assert list(drawn) == [
        *("isw (register-probing)", "bcpz (register-probing)", "bdf (bounded-moment)")
    ]
    isw = [row.trial for row in found.rows if row.trial.options.scheme == "isw"]
    wanted = [
        [t.options.shares, t.export["total"]["cost"] / 2] for t in isw if t.options.blocks == 2
    ]
    assert drawn["isw (register-probing)"] == wanted


def test_a_scheme_that_shares_a_row_has_a_line_of_its_own():
    drawn = lines(draw(explored("^", orders=(1,), schemes=("isw", "bcpz"))))
    assert drawn["bcpz (register-probing)"] == drawn["isw (register-probing)"]


def test_broken_limits_and_conjectures_are_marked(found):
    question = replace(
        found.question, max_build_flash=curves(found)["isw"][0].trial.costs.flash_bytes
    )
    trials = [row.trial for row in found.rows]
    claim = trials[-1].security | {"basis": "conjectured"}
    trials[-1] = replace(trials[-1], report=trials[-1].report | {"security": claim})
    drawn = lines(draw(replace(found, question=question, rows=rank(trials, question))), panel=2)
    assert drawn["conjectured"] == [[4, trials[-1].costs.flash_bytes]]
    assert min(code for _, code in drawn["over a limit"]) > question.max_build_flash
    assert drawn["limit"][0][1] == question.max_build_flash


@pytest.mark.parametrize(
    ("suffix", "start"), [("svg", b"<?xml"), ("PNG", b"\x89PNG"), ("pdf", b"%PDF")]
)
@pytest.mark.sampled(quick=1)
def test_the_bytes_depend_on_neither_time_nor_settings(found, tmp_path, monkeypatch, suffix, start):
    first, second = (tmp_path / f"{name}.{suffix}" for name in "ab")
    write_plot(found, first)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1")
    with matplotlib.rc_context({"lines.linewidth": 9}):
        write_plot(found, second)
    assert first.read_bytes() == second.read_bytes()
    assert first.read_bytes().startswith(start)


@pytest.mark.filterwarnings("error")
def test_a_name_stays_text_and_zero_can_be_drawn(tmp_path):
    linear = explored("^", orders=(1,), schemes=("isw",), blocks=(1,))
    write_plot(replace(linear, circuit="$\\frac{$ <b>\x1b\u6f22"), tmp_path / "a.svg")
    texts = list(ElementTree.parse(tmp_path / "a.svg").getroot().itertext())
    assert "f of $\\frac{$ <b>\\x1b\u6f22" in texts


def test_checking_a_path_changes_nothing(tmp_path):
    check_plot_path(tmp_path / "new" / "a.svg")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("suffix", ["svg", "png", "pdf"])
@pytest.mark.sampled(quick=1)
def test_only_a_plot_of_maskc_is_replaced(found, tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    write_plot(replace(found, circuit="earlier"), path)
    earlier = path.read_bytes()
    write_plot(found, path)
    assert path.read_bytes() != earlier
    draw(found).savefig(path, dpi=130)  # as alike as a user's own picture can be
    mine = path.read_bytes()
    with pytest.raises(MaskcError, match="maskc did not write it"):
        write_plot(found, path)
    assert path.read_bytes() == mine
