"""What the demos share."""

from importlib.resources import files
from pathlib import Path

from lastknown.api import Plan, load
from lastknown.formats.files import write_text
from lastknown.formats.gpx import write_gpx
from lastknown.search.case.edit import add_evidence


def built_in(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def lay_out(name: str, path: Path) -> Path:
    """Copy a built-in case to where the user can edit it."""
    write_text(path, built_in(name))
    return path


def show_map(path: Path, time: str, name: str) -> str:
    """The picture is left beside the case."""
    belief = load(path).belief(at=time)
    belief.save(path.with_name(f"{name}.png"))
    return str(belief)


def show_plan(plan: Plan, stem: Path) -> str:
    plan.save(stem.with_suffix(".png"))
    plan.save(stem.with_suffix(".gpx"))
    return str(plan)


def fly_the_plan(path: Path, plan: Plan, **more: str) -> None:
    """Log each unit's track as searched, with nothing found."""
    for name, track in plan.tracks.items():
        file = path.with_name(f"{name.lower().replace(' ', '-')}.gpx")
        write_gpx(file, [track])
        entry = {"track": file.name} | plan.case.searcher(name) | more
        add_evidence(path, entry, lambda case: case.problem)
