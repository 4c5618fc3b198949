"""The headline table, on made-up reports."""

import re

import maskc
from benchmarks import ciphers, page, peers


def headline(monkeypatch, cost):
    def report_of(_circuit, **options):
        exports = {
            name: {"total": {"cycles": cost - 20 * words, "random_bytes": 4 * words, "cost": cost}}
            for name, words in (("encrypt", 100), ("expand_key", 50))
        }
        return {"shares": maskc.Options(**options).shares, "exports": exports}

    monkeypatch.setattr(ciphers, "report_of", report_of)
    return ciphers.headline()


def test_the_peers_that_are_ahead_are_bold(monkeypatch):
    rows = headline(monkeypatch, 7_000).splitlines()[2:]
    others = "**Adomnicai and Peyrin† 6,272**; masked table† 7,226; ANSSI 22,279"
    assert rows[0] == f"|One block|2|5,000|100|7,000|{others}|"
    assert "|Key set-up|2|6,000|50|7,000|**ANSSI 6,711**|" in rows
    assert "**" not in headline(monkeypatch, 6_272)


def test_the_peers_pay_the_default_price():
    assert maskc.Options().random_cost == peers.RANDOM_COST


def test_the_page_opens_with_the_headline(monkeypatch):
    names = re.findall(r"{{ (\w+) }}", page.TEMPLATE.read_text(encoding="utf-8"))
    table = headline(monkeypatch, 7_000)
    text = page.render(dict.fromkeys(names, "|other|") | {"headline": table})
    assert text.index(table) == text.index("|")
