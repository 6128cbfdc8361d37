"""How long the map page takes, from a user's action in Chromium to the drawn result.

python benchmarks/page.py [first] [uncompiled] [starter] [demo] [large]
"""

import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from harness import HERE, LASTKNOWN, machine

sys.path.append(str(HERE.parent / "tests/web"))
from pages import User, chromium, serving

# Resolves once a new probability picture has been put on the map and painted.
NEXT_MAP = """() => { window.drawn = new Promise((done) => new MutationObserver(() =>
    requestAnimationFrame(() => setTimeout(done))
).observe(document.querySelector(".leaflet-host"), { attributeFilter: ["data-shows"] })); }"""


def to_next_map(user, action):
    user.page.wait_for_timeout(300)
    user.page.evaluate(NEXT_MAP)
    began = time.perf_counter()
    action()
    user.page.evaluate("window.drawn")
    return time.perf_counter() - began


def until(user, action, selector):
    began = time.perf_counter()
    action()
    user.page.wait_for_function("css => document.querySelector(css)", arg=selector)
    return time.perf_counter() - began


def first_map(browser, folder, **environment):
    began = time.perf_counter()
    with serving(folder, folder / "log", **environment) as address:
        user = User(browser, address)
        print(f"  command to the first page  {time.perf_counter() - began:.2f} s")
        user.fill({"Last known position": "47 54N 125W", "Current speed": "1 kt"})
        user.fill({"Current toward": "340", "Wind speed": "14 kt", "Wind from": "220"})
        user.press("Show the map")
        user.sees_map()
        print(f"  command to the first map   {time.perf_counter() - began:.2f} s")
        user.page.close()


def measure(browser, case):
    with serving(case, case.with_name("log")) as address:
        user, times = User(browser, address), {}
        user.sees_map()
        user.page.get_by_role("slider", name="Map time").click()
        user.page.wait_for_timeout(1000)
        steps = ["ArrowLeft"] * 2 + ["ArrowRight"] * 3
        times["slider"] = median(
            to_next_map(user, lambda key=key: user.page.keyboard.press(key)) for key in steps
        )
        weight = user.page.get_by_role("slider", name="Weight of").first
        times["weight"] = to_next_map(user, weight.click)
        user.tab("Plan")
        times["plan"] = until(user, lambda: user.press("Plan"), ".pin.plan")
        flown = user.download("Files for crews", "GPX routes and tracks")
        user.page.wait_for_timeout(1000)
        times["move a pattern"] = to_next_map(
            user, lambda: user.drag(user.find(".pin.plan").first, -20, 0)
        )
        times["briefing"] = until(user, lambda: user.download("Briefing"), "body")
        user.drop("flown.gpx", flown)
        user.sees("Search began")
        times["log a track"] = to_next_map(user, lambda: user.press("Log it"))
        for name, seconds in times.items():
            print(f"  {name:26} {seconds:.2f} s", flush=True)
        user.page.close()


def case_called(name, folder):
    if name == "demo":
        subprocess.run([*LASTKNOWN, "demo", "--folder", folder], check=True, capture_output=True)
        return next(folder.glob("*.yaml"))
    folder.mkdir()
    case = Path(shutil.copy(HERE.parent / "src/lastknown/search/case/starter.yaml", folder))
    if name == "large":
        case.write_text(case.read_text().replace("format: 1", "format: 1\nparticles: 1000000"))
    return case


if __name__ == "__main__":
    print(machine())
    with TemporaryDirectory() as scratch, chromium() as browser:
        for name in sys.argv[1:] or ["first", "uncompiled", "starter", "demo", "large"]:
            print(name)
            if name == "first":
                first_map(browser, Path(scratch))
            elif name == "uncompiled":
                first_map(browser, Path(scratch), NUMBA_CACHE_DIR=f"{scratch}/kernels")
            else:
                measure(browser, case_called(name, Path(scratch, name)))
