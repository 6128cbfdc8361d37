"""Tracks, from whichever format the file's name says."""

import itertools
from collections.abc import Callable
from dataclasses import replace
from datetime import tzinfo
from pathlib import Path

import numpy as np
import shapely

from lastknown.earth.track import Track
from lastknown.errors import InputError, suggestion
from lastknown.formats.cells import SPREADSHEETS
from lastknown.formats.features import parts_of
from lastknown.formats.files import in_bulk, kind_of, read_bytes
from lastknown.formats.fix_table import read_fix_table
from lastknown.formats.geojson import read_geojson_tracks
from lastknown.formats.gpx import read_gpx
from lastknown.formats.kml import read_kml_tracks
from lastknown.formats.missions import read_plan, read_waypoints
from lastknown.formats.nmea import SENTENCE, read_nmea
from lastknown.formats.shapes import read_shapes


def _read_log(path: Path, zone: tzinfo | None) -> list[Track]:
    """For names that say only that the file is text."""
    start = read_bytes(path)[:100_000]
    if SENTENCE.search(start.replace(b"\0", b"")):
        return read_nmea(path)
    return read_waypoints(path) if b"QGC WPL" in start[:20] else read_fix_table(path, zone)


def _read_lines(path: Path, _: tzinfo | None) -> list[Track]:
    tracks = []
    for shape, properties in read_shapes(path):
        lines = [part for part in parts_of(shape) if isinstance(part, shapely.LineString)]
        pieces = [Track.through("", *shapely.get_coordinates(line).T[::-1]) for line in lines]
        tracks.append(Track.chain(properties.get("name", ""), pieces))
    return tracks


READERS: dict[str, Callable[[Path, tzinfo | None], list[Track]]] = {
    ".gpx": lambda path, _: read_gpx(path),
    **dict.fromkeys((".kml", ".kmz"), read_kml_tracks),
    **dict.fromkeys((".geojson", ".json"), read_geojson_tracks),
    **dict.fromkeys((".nmea", ".nma"), lambda path, _: read_nmea(path)),
    **dict.fromkeys((".csv", ".tsv", *SPREADSHEETS), read_fix_table),
    **dict.fromkeys((".txt", ".log"), _read_log),
    ".plan": lambda path, _: read_plan(path),
    ".waypoints": lambda path, _: read_waypoints(path),
    **dict.fromkeys((".gpkg", ".shp", ".zip"), _read_lines),
}


@in_bulk()
def read_tracks(path: Path, zone: tzinfo | None = None, *, lone: bool = False) -> list[Track]:
    """Every track in the file; with `lone`, also each named unit that has no two fixes in a row.

    `zone` applies to formats whose times may give none.
    """
    if (reader := READERS.get(kind_of(path))) is None:
        raise InputError(f"{path.name} is not a kind of track file: use {', '.join(READERS)}")
    tracks = [track for track in reader(path, zone) if track.joined.any() or (lone and track.name)]
    if not any(track.joined.any() for track in tracks):
        raise InputError(
            f"{path.name} holds no track with two positions or more in a row; "
            "markers and areas are not tracks"
        )
    stem = Path(path.name.removesuffix(".gz")).stem
    return [
        replace(_without_dead_clock(track), name=track.name or stem + f" {n}" * (len(tracks) > 1))
        for n, track in enumerate(tracks, 1)
    ]


def _without_dead_clock(track: Track) -> Track:
    """Programs that draw a track give every point one time, such as 1901 or when it was saved."""
    if len(track.time) > 1 and track.timed and np.nanmax(track.time) - np.nanmin(track.time) < 1:
        return replace(track, time=track.time * np.nan)
    return track


def read_track(path: Path, zone: tzinfo | None = None, unit: str | None = None) -> Track:
    """The file's tracks as one, or only those named `unit`."""
    tracks = read_tracks(path, zone)
    names = list(dict.fromkeys(track.name for track in tracks))
    if unit is not None and unit not in names:
        hint = suggestion(unit, names) if len(names) <= 20 else f"It has {_listed(tracks)}."
        raise InputError(f"{path.name} has no track called '{unit}'. {hint}")
    tracks = [track for track in tracks if unit in (None, track.name)]
    timed, untimed = ([t for t in tracks if t.timed == wanted] for wanted in (True, False))
    several = unit is None and len(names) > 1
    mend = "Choose one by its name, with `unit`." if several else "Save each to its own file."
    if timed and untimed:
        raise InputError(
            f"{path.name} holds tracks with times ({_listed(timed)}) "
            f"and without ({_listed(untimed)}). {mend}"
        )
    if simultaneous(timed):
        raise InputError(
            f"{path.name} holds tracks that run at the same time ({_listed(timed)}). {mend}"
        )
    return Track.chain(unit or path.stem, tracks)


def simultaneous(tracks: list[Track]) -> bool:
    # The middle of each piece's times, so that one wild time stamp does not stretch it.
    periods = sorted(
        tuple(np.nanquantile(piece.time, [0.05, 0.95]))
        for track in tracks
        for piece in track.pieces()
        if piece.timed
    )
    return any(later[0] < earlier[1] - 1 for earlier, later in itertools.pairwise(periods))


def _listed(tracks: list[Track]) -> str:
    names = list(dict.fromkeys(track.name for track in tracks))
    return ", ".join(names[:10]) + (f" and {len(names) - 10} more" if names[10:] else "")
