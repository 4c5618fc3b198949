"""What `maskc build` has found: for people, for scripts and for CI servers."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

from maskc.cli.commands.verify import verification_data, verification_lines
from maskc.project.junit import Case
from maskc.project.results import CHANGED, LINE_ENDINGS, BuildResult, Problem, ProjectResult
from maskc.security.gadgets.evidence import CONJECTURED
from maskc.support.errors import plural


def result_lines(result: ProjectResult, check: bool) -> Iterator[str]:
    for build in result.builds.values():
        verdict = "" if build.passed else "FAILED: "
        yield f"{build.build}: {verdict}{_state(build)}"
        details = [*_lines(build.breaches), *_lines(build.drift), *_verification(build)]
        yield from (f"  {line}" for line in (*details, *_caveats(build)))
    yield from (f"replaced {path}, which had been edited" for path in result.restored)
    yield from (f"removed {path}, which was stale" for path in result.removed)
    yield from _lines(result.problems)
    drift = [problem for build in result.builds.values() for problem in build.drift]
    if any(problem.kind == CHANGED for problem in drift):
        yield "Changes are shown from the folder (-) to the fresh build (+)."
    if any(problem.kind == LINE_ENDINGS for problem in drift):
        yield "hint: if Git made the CRLFs, mark the folder with `eol=lf` in .gitattributes"
    if check and (drift or result.problems):
        yield "hint: run `maskc build`, and commit what it changes"
    failed = sum(not build.passed for build in result.builds.values())
    others = f"; {plural(len(result.problems), 'other problem')}" if result.problems else ""
    yield f"{len(result.builds) - failed} passed, {failed} failed{others}"


def result_data(result: ProjectResult, check: bool) -> dict[str, object]:
    return {
        "passed": result.passed,
        "check": check,
        "builds": [
            {
                "build": build.build,
                "output": build.output.as_posix(),
                "passed": build.passed,
                "problems": list(map(_problem_data, build.breaches + build.drift)),
                "written": _paths(build.written),
                "verification": list(map(verification_data, build.verifications)) or None,
                "report": build.report,
            }
            for build in result.builds.values()
        ],
        "problems": list(map(_problem_data, result.problems)),
        "removed": _paths(result.removed),
        "restored": _paths(result.restored),
    }


def junit_cases(result: ProjectResult, check: bool) -> Iterator[Case]:
    for build in result.builds.values():
        group = f"maskc.{build.build}"
        yield Case(group, "up to date" if check else "built", _lines(build.drift))
        yield Case(group, "budget", _lines(build.breaches))
        if build.verifications:
            yield Case(group, "verify", [] if build.verified else list(_verification(build)))
    yield Case("maskc", "stale files and records", _lines(result.problems))


def _state(build: BuildResult) -> str:
    if build.drift:
        return f"{build.output} differs from the fresh build"
    if build.written:
        state = f"wrote {plural(len(build.written), 'file')} to {build.output}"
    else:
        state = f"{build.output} is up to date"
    return state if build.passed else f"{state}, but a check failed"


def _caveats(build: BuildResult) -> Iterator[str]:
    """Point out a weak claim, since "passed" and "verified" would suggest a strong one."""
    claim = build.report["security"]
    if not claim["order"]:
        yield f"note: it claims no security. {claim['assumptions'][0]}"
    elif claim["basis"] == CONJECTURED:
        yield f"note: its order of {claim['order']} is conjectured; its report says why"


def _verification(build: BuildResult) -> Iterator[str]:
    if not build.verifications:
        return
    verdict = "verified" if build.verified else "could not verify"
    relation = "NOT the differing files" if build.drift else "which equals the files"
    yield f"{verdict} the fresh build, {relation} in {build.output}"
    for each in build.verifications:
        if not each.passed:
            # Line numbers are those of the fresh build, and fit the folder only if it is current.
            yield from verification_lines(each, Path() if build.drift else build.output)


def _lines(problems: Iterable[Problem]) -> list[str]:
    return [line for problem in problems for line in problem.lines()]


def _problem_data(problem: Problem) -> dict[str, object]:
    return problem._asdict() | {"file": problem.file.as_posix()}


def _paths(paths: Iterable[Path]) -> list[str]:
    return [path.as_posix() for path in paths]
