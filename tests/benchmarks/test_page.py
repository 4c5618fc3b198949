"""The performance page, its plot and the README's table are what `make bench` would write."""

import re

import pytest

from benchmarks import jobs, page, peers, tables

PAGE = page.PAGE.read_text(encoding="utf-8")
README = page.README.read_text(encoding="utf-8")
STALE = "run `make bench`"
HEADLINE = [job for each in jobs.TABLES.values() for job in each if job.in_readme]


def pieces_of(text):
    """What stands in the template's gaps, or None if the prose is not the template's."""
    template = page.TEMPLATE.read_text(encoding="utf-8")
    pattern = re.escape(template)
    for name in re.findall(r"{{ (\w+) }}", template):
        gap = re.escape(f"{{{{ {name} }}}}")
        pattern = pattern.replace(gap, rf"(?P<{name}>\|.*(?:\n\|.*)+|[^|\n]+)")
    found = re.fullmatch(pattern, text)
    return found and found.groupdict()


def rows_of(markdown):
    lines = [line.strip("|") for line in markdown.strip().splitlines()[2:]]
    return [[cell.strip() for cell in line.split("|")] for line in lines]


def records_of(markdown):
    headings, _, *rows = (line[1:-1].split("|") for line in markdown.strip().splitlines())
    return [dict(zip(headings, row, strict=True)) for row in rows]


def readme_rows():
    [markdown] = page.README_TABLE.findall(README)
    return rows_of(markdown)


def test_the_prose_is_the_templates():
    pieces = pieces_of(PAGE)
    assert pieces, STALE
    assert page.render(pieces) == PAGE


@pytest.mark.parametrize(("old", "new"), [("a board", "a chip"), ("|\n\n", "|\nA remark.\n\n")])
def test_an_edit_to_the_prose_is_noticed(old, new):
    assert pieces_of(PAGE.replace(old, new, 1)) is None


@pytest.mark.thorough
def test_default_aes_costs_what_the_readme_says():
    assert readme_rows()[:1] == rows_of(jobs.headline([jobs.measure(HEADLINE[0])])), STALE


def jobs_on_the_page():
    pieces = pieces_of(PAGE)
    assert pieces, STALE
    return [row for name in jobs.TABLES for row in records_of(pieces[name])]


def test_the_readme_agrees_with_the_page():
    [markdown] = page.README_TABLE.findall(README)
    on_page = jobs_on_the_page()
    for row in records_of(markdown):
        assert any(row.items() <= each.items() for each in on_page), STALE


def test_the_plot_agrees_with_the_page():
    compared = [row for row in jobs_on_the_page() if row["Peers' cost"]]
    plot = page.PLOT.read_text(encoding="utf-8")
    for row in compared:
        for cost in (row["Cost"], *re.findall(r" (\d[\d,]+)", row["Peers' cost"])):
            assert f">{cost}<" in plot, STALE


def test_the_page_has_the_recorded_error_of_the_models():
    assert peers.model_error()["model_error"] in PAGE, STALE


@pytest.mark.thorough
def test_the_whole_table_of_the_readme_is_current():
    assert readme_rows() == rows_of(jobs.headline(map(jobs.measure, HEADLINE))), STALE


def test_only_the_marked_table_of_the_readme_is_replaced():
    readme = "before\n<!-- speed -->\n|old|\n<!-- /speed -->\nafter\n"
    written = page.with_table(readme, r"|\1|")
    assert written == "before\n<!-- speed -->\n\n|\\1|\n\n<!-- /speed -->\nafter\n"
    assert page.with_table(written, r"|\1|") == written
    with pytest.raises(SystemExit, match="<!-- speed -->"):
        page.with_table("no markers\n", "|new|")


def test_a_table_aligns_numbers_right():
    written = tables.table("a|b|c", [("x", 1234, None), ("y", 5, 0.26)])
    assert written == "|a|b|c|\n|---|--:|--:|\n|x|1,234||\n|y|5|0.3|"
