"""Each search command as a whole process: usual size, ten times that, and on its first ever run.

python benchmarks/commands.py
"""

import sys
import tempfile
from pathlib import Path

from harness import LASTKNOWN, machine, median_run, run

AT = "--at", "2027-03-03 12:00Z"
LIBRARIES = "numpy, numba, shapely, pyproj, pydantic.main, ruamel.yaml, cyclopts"

if __name__ == "__main__":
    print(machine())
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        usual, large = folder / "usual.yaml", folder / "large.yaml"
        run([*LASTKNOWN, "new", usual])
        large.write_text(usual.read_text() + "particles: 1000000\n")
        jobs = {
            "map": ["map", *AT],
            "map, with a chart": ["map", *AT, "--out", folder / "map.png"],
            "plan": ["plan", "--out", folder / "plan.gpx"],
            "plan, with the briefing": ["plan", "--out", folder / "plan.pdf"],
            "log a track": [
                "log",
                "--track",
                folder / "plan.gpx",
                "--sweep-width",
                "1 NM",
                "--again",
            ],
            "rehearse": ["rehearse", "--days", "2"],
        }
        print(f"| --help | {median_run([*LASTKNOWN, '--help']).seconds:.2f} s |")
        floor = median_run([sys.executable, "-c", f"import {LIBRARIES}"]).seconds
        print(f"| importing {LIBRARIES} | {floor:.2f} s |")
        for name, (command, *options) in jobs.items():
            sizes = [median_run([*LASTKNOWN, command, case, *options]) for case in (usual, large)]
            with tempfile.TemporaryDirectory() as empty:
                first = run([*LASTKNOWN, command, usual, *options], NUMBA_CACHE_DIR=empty)
            cells = [f"{each.seconds:.2g} s, {each.megabytes:.0f} MB" for each in sizes]
            print(f"| {name} | {' | '.join(cells)} | {first.seconds:.0f} s |", flush=True)
