"""The commands of a search."""

from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from lastknown.cli.terminal import Json, Out, check_outputs, deliver
from lastknown.errors import InputError
from lastknown.formats.files import write_text
from lastknown.plotting.text import columns


def map_(
    case: Path,
    /,
    *,
    at: str | None = None,
    origin: bool = False,
    out: Out = None,
    json: Json = False,
) -> None:
    """Show where it may be, given all the evidence.

    Args:
        case: The case file.
        at: The time, such as "2023-03-03 15:00Z". The default is the end of the evidence or,
            before there is any, when the first asset arrives.
        origin: Show where the trouble began instead.
        out: A file to write: .png, .svg or .pdf (chart); .geojson, .kml or CalTopo .json
            (regions); .tif (probability by cell); .csv (particles). May be repeated.
    """
    from lastknown.api import Belief, load

    paths, loaded = check_outputs(out, Belief.FORMATS), load(case)
    loaded.file.protect(paths)
    if origin and at:
        raise InputError("give --at or --origin, not both")
    deliver(loaded.origin() if origin else loaded.belief(at), paths, json)


def plan(
    case: Path,
    /,
    *,
    start: Annotated[str | None, Parameter(name="--from")] = None,
    out: Out = None,
    json: Json = False,
) -> None:
    """Plan a search for the case's assets.

    Args:
        case: The case file.
        start: Plan nothing before this time, which may be "now". No plan begins before the latest
            evidence ends.
        out: A file to write: .pdf (briefing); .txt (the same as a message); .png or .svg (chart);
            .gpx, .kml, .geojson, CalTopo .json, .csv or QGroundControl .plan (routes); .tif
            (probability by cell); .zip (all that crews need). May be repeated.
    """
    from lastknown.api import Plan, load

    paths, loaded = check_outputs(out, Plan.FORMATS), load(case)
    loaded.file.protect(paths)
    is_now = start is not None and start.strip().lower() == "now"
    deliver(loaded.plan(datetime.now(UTC) if is_now else start), paths, json)


def review(case: Path, /, *, out: Out = None, json: Json = False) -> None:
    """Weigh whether to go on: the effort so far, what is left, and what another day would add.

    Args:
        case: The case file. Another day is that of the assets still to search or, if there are
            none, the last day's again.
        out: A .txt file to write.
    """
    from lastknown.api import Review, load

    paths, loaded = check_outputs(out, Review.FORMATS), load(case)
    loaded.file.protect(paths)
    deliver(loaded.review(), paths, json)


def rehearse(
    case: Path, /, *, days: int | None = None, runs: int = 4000, out: Out = None, json: Json = False
) -> None:
    """Hide many truths and search for them: by our planner, Craven's rule and the manual's square.

    Args:
        case: The case file. Its assets return each day.
        days: How many. The default is three, or as many as the forecasts cover.
        runs: How many truths to hide.
        out: A chart to write: .png, .svg or .pdf.
    """
    from lastknown.api import Rehearsal, load

    paths = check_outputs(out, Rehearsal.FORMATS)
    deliver(load(case).rehearse(days, runs), paths, json)


def new(case: Path = Path("case.yaml"), /) -> None:
    """Write a commented case file to start from.

    Args:
        case: Its name.
    """
    if case.exists():
        raise InputError(f"{case} already exists; choose another name")
    starter = files("lastknown.search.case").joinpath("starter.yaml").read_text("utf-8")
    write_text(case, starter.replace("CASE", " ".join(case.name.split())))
    print(f"Wrote {case}. Edit it, then run: lastknown map {case} --out map.png")


def objects(*words: str) -> None:
    """List the things that can be lost at sea, with how fast the wind moves each.

    Args:
        words: List only those whose name or description holds all of these.
    """
    from lastknown.search.motion.objects import search_objects

    if not (found := search_objects(list(words))):
        raise InputError(
            f"no object matches '{' '.join(words)}'; try a word such as raft or person"
        )
    rows = [
        (t.name, t.key * (t.key != t.name), f"{t.downwind.slope:.1%}", t.description) for t in found
    ]
    print(columns([("Name", "Coast Guard key", "Downwind", "What it is"), *rows]))


def demo(name: str = "sea", /, *, folder: Path | None = None) -> None:
    """Play a whole search from built-in data, and leave the case and its pictures in a folder.

    Args:
        name: sea, river, strait, scorpion, af447, palomares or hiker; or, for tracking, landing,
            chase or road.
        folder: A new folder for it. The default is lastknown-demo.
    """
    from lastknown.demo import play

    for line in play(name, folder):
        print(line, flush=True)
