"""Run the benchmarks. With no section named, write the page, its plot and the README's table."""

import argparse
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import builds, page
from benchmarks.tables import Pieces


def measure(sections: Iterable[str], jobs: int | None, folder: Path) -> Pieces:
    pieces: Pieces = {}
    # A new process for each section, so that the builds which it has loaded are freed.
    pool = ProcessPoolExecutor(
        jobs, initializer=builds.share_through, initargs=(folder,), max_tasks_per_child=1
    )
    try:
        running = {name: pool.submit(page.SECTIONS[name]) for name in sections}
        for name, future in running.items():
            found = future.result()
            shown = (text for piece, text in found.items() if piece not in page.OFF_THE_PAGE)
            print(f"## {name}", *shown, "", sep="\n\n", end="", flush=True)
            pieces |= found
    finally:
        pool.shutdown(cancel_futures=True)
    return pieces


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("section", nargs="?", choices=page.SECTIONS, help="only print this one")
    parser.add_argument("--jobs", type=int, metavar="N", help="processes; one a core by default")
    arguments = parser.parse_args()
    if arguments.jobs is not None and arguments.jobs < 1:
        parser.error("--jobs must be at least 1")
    with TemporaryDirectory() as folder:
        if arguments.section:
            measure([arguments.section], arguments.jobs, Path(folder))
        else:
            page.write(measure(page.SECTIONS, arguments.jobs, Path(folder)))


if __name__ == "__main__":
    main()
