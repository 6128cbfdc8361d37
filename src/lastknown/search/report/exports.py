"""Beliefs and plans as files. The name's extension picks the format."""

import re
import tempfile
import zipfile
from pathlib import Path

from lastknown.earth.geodesy import unwrap
from lastknown.earth.times import format_iso, format_time
from lastknown.errors import InputError
from lastknown.formats.features import Feature
from lastknown.formats.files import PICTURES, format_of, replacing, write_text
from lastknown.formats.geojson import write_caltopo, write_features
from lastknown.formats.kml_writer import write_kml
from lastknown.formats.missions import write_plan
from lastknown.formats.tables.table import write_table
from lastknown.plotting.style import save_figure
from lastknown.search.case.build import CaseFile
from lastknown.search.case.missions import missions
from lastknown.search.report import crew_files
from lastknown.search.report.orders import Orders, orders_of
from lastknown.search.report.particles import write_particles
from lastknown.search.results import ScoredPlan, Snapshot

RASTERS = (".tif", ".tiff")
MAPS = {".geojson": write_features, ".json": write_caltopo, ".kml": write_kml}
BELIEF_FORMATS = (*PICTURES, *RASTERS, *MAPS, ".csv")
PLAN_FORMATS = (*PICTURES, *RASTERS, *MAPS, ".gpx", ".txt", ".csv", ".plan", ".zip")
BUNDLE = ("briefing.pdf", "message.txt", "plan.gpx", "plan.kml", "caltopo.json", "waypoints.csv")


def save_belief(case: CaseFile, snapshot: Snapshot, path: Path) -> None:
    suffix, posterior = format_of(path, BELIEF_FORMATS), snapshot.posterior
    if suffix == ".csv":
        lon = unwrap(posterior.lon[0], 0)
        flags = {"stranded": snapshot.stranded}
        flags |= {"on_bottom": snapshot.on_bottom} if case.setting.may_sink else {}
        write_particles(path, posterior.lat[0], lon, posterior.weights, flags)
    elif suffix in MAPS:
        MAPS[suffix](path, _regions(case, snapshot))
    elif suffix in RASTERS:
        _save_raster(case, snapshot, path)
    else:
        from lastknown.search.report.belief_figure import belief_figure

        save_figure(belief_figure(case, snapshot), path)


def save_plan(case: CaseFile, plan: ScoredPlan, path: Path) -> None:
    suffix = format_of(path, PLAN_FORMATS)
    is_picture = suffix in (*PICTURES, *RASTERS) and suffix != ".pdf"
    everyone = [] if is_picture else orders_of(case, plan)
    if suffix == ".gpx":
        crew_files.write_routes(path, everyone)
    elif suffix == ".txt":
        from lastknown.search.report.action_plan import as_message

        write_text(path, as_message(case, plan, everyone))
    elif suffix in MAPS:
        MAPS[suffix](path, _regions(case, plan.snapshot) + crew_files.features(everyone))
    elif suffix == ".csv":
        write_table(path, crew_files.table(everyone))
    elif suffix == ".plan":
        _save_mission(case, everyone, path)
    elif suffix == ".zip":
        _save_bundle(case, plan, _drones(everyone), path)
    elif suffix in RASTERS:
        _save_raster(case, plan.snapshot, path)
    elif suffix == ".pdf":
        from lastknown.search.report.briefing import write_briefing

        write_briefing(case, plan, path)
    else:
        from lastknown.search.report.plan_figure import plan_figure

        save_figure(plan_figure(case, plan), path)


def _regions(case: CaseFile, snapshot: Snapshot) -> list[Feature]:
    description = "\n".join([f"At {format_time(snapshot.time)}", *case.forcings.credits])
    about = {"time": format_iso(snapshot.time), "description": description}
    parts = snapshot.things or snapshot.levels
    levels = {f", {name.lower()}": each for name, each in parts.items()} or {"": snapshot}
    return [
        (
            shown.map.region(share),
            {"name": f"{share:.0%} region{level}", "probability": share, "stroke": colour} | about,
        )
        for level, shown in levels.items()
        for share, colour in ((0.9, "#e69f00"), (0.5, "#d55e00"))
    ]


def _drones(everyone: list[Orders]) -> list[Orders]:
    return [each for each in everyone if each.tasking.flights and each.tasking.unit.kind == "drone"]


def _save_mission(case: CaseFile, everyone: list[Orders], path: Path) -> None:
    if not (drones := _drones(everyone)):
        if by_segment := [each.name for each in everyone if each.tasking.unit.kind == "drone"]:
            raise InputError(
                f"a mission needs a track, but {by_segment[0]} is sent to segments. "
                "Give it a `pattern`, such as `parallel` or `free`."
            )
        raise InputError(f"{path.name} would be a drone's mission, but the plan flies no `drone`")
    if len(flights := [mission for each in drones for mission in missions(case, each.tasking)]) > 1:
        raise InputError(
            f"a mission is one flight, and this plan has {len(flights)}. "
            f"Write {path.stem}.zip, which holds a mission for each."
        )
    write_plan(path, flights[0])


def _save_bundle(case: CaseFile, plan: ScoredPlan, drones: list[Orders], path: Path) -> None:
    with tempfile.TemporaryDirectory() as folder, replacing(path) as scratch:
        for number, orders in enumerate(drones, 1):
            name = re.sub(r"\W+", "-", orders.name).strip("-")[:40]
            for flight, mission in enumerate(missions(case, orders.tasking), 1):
                write_plan(Path(folder, f"{number}-{name}-flight-{flight}.plan"), mission)
        for name in BUNDLE:
            save_plan(case, plan, Path(folder, name))
        with zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED) as archive:
            for file in sorted(Path(folder).iterdir()):
                archive.write(file, file.name)


def _save_raster(case: CaseFile, snapshot: Snapshot, path: Path) -> None:
    from lastknown.formats.geotiff import write_raster

    meaning = ". ".join(
        [f"probability in each cell at {format_time(snapshot.time)}", *case.forcings.credits]
    )
    write_raster(path, snapshot.map.probability, snapshot.map.window, meaning)
