"""A run of the benchmarks compiles each build once."""

import maskc
from benchmarks import builds


def test_another_process_finds_the_build(tmp_path, monkeypatch):
    compiled, compile_ = [], maskc.compile
    monkeypatch.setattr(maskc, "compile", lambda *how: compiled.append(how) or compile_(*how))
    monkeypatch.setattr(builds, "_folder", tmp_path)
    found = []
    for options in ({}, {"shares": 2}, {"shares": 1}):
        builds._build.cache_clear()  # as in a new process
        found.append(builds.build_of("aes_sbox", **options))
    assert [options.shares for _, options in compiled] == [2, 1]
    assert (found[0].report, found[0].files) == (found[1].report, found[1].files)
