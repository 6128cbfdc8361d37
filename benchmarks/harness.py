"""What every benchmark needs: the data, a peer in its own environment, and timers."""

import compileall
import os
import platform
import subprocess
import sys
import time
import venv
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import NamedTuple

HERE = Path(__file__).parent
LASTKNOWN = [sys.executable, "-m", "lastknown"]

# pip does this for an installed package, and so for the peers; a checkout may lack it.
compileall.compile_dir(HERE.parent / "src", quiet=2)


def data_folder() -> Path:
    if "LASTKNOWN_DATA" not in os.environ:
        sys.exit("Set LASTKNOWN_DATA to the folder of public data; docs/development.md lists it.")
    return Path(os.environ["LASTKNOWN_DATA"]).resolve()


def peer_python(name: str, *requirements: str) -> Path:
    """The Python of an environment that holds a peer. It is made on first use."""
    home = HERE / ".peers" / name
    ready, wanted = home / "ready", " ".join(requirements)
    if not ready.exists() or ready.read_text() != wanted:
        venv.create(home, with_pip=True)
        subprocess.run([home / "bin/pip", "install", "--quiet", *requirements], check=True)
        ready.write_text(wanted)
    return home / "bin/python"


class Process(NamedTuple):
    seconds: float
    megabytes: float  # the most that was resident
    output: str


def run(command: list, **environment: str) -> Process:
    began = time.perf_counter()
    process = subprocess.Popen(
        list(map(str, command)), stdout=subprocess.PIPE, text=True, env=os.environ | environment
    )
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    return Process(time.perf_counter() - began, usage.ru_maxrss / 1024, output)


def median_run(command: list, repeats: int = 3) -> Process:
    return sorted(run(command) for _ in range(repeats))[repeats // 2]


def median_seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """After one call to load the kernels."""
    work()
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return median(times)


def machine() -> str:
    return f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}"
