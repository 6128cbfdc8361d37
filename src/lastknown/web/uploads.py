"""Files from the browser. They wait in the tab's scratch folder until an entry names them."""

import re
import secrets
from pathlib import Path
from weakref import WeakValueDictionary

from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse

from lastknown.errors import InputError
from lastknown.formats import osm, shapes, tracks
from lastknown.formats.files import LARGEST_FILE
from lastknown.search.report.exports import RASTERS
from lastknown.web.session import Session

GRIDS = (".nc", ".nc4", ".cdf", ".grb", ".grb2", ".grib", ".grib2")
KNOWN = {*tracks.READERS, *shapes.READERS, *GRIDS, *RASTERS, *osm.SUFFIXES, ".gz"}

_inboxes = WeakValueDictionary[str, "Inbox"]()


class Inbox:
    def __init__(self, session: Session) -> None:
        self.session, self.files, key = session, dict[str, Path](), secrets.token_urlsafe()
        self.url, _inboxes[key] = f"/upload/{key}", self

    async def receive(self, request: Request) -> str:
        """A token for the file."""
        name = _safe_name(request.query_params.get("name", ""))
        too_large = InputError(f"{name} is larger than the limit of {LARGEST_FILE >> 20} MB")
        if int(request.headers.get("content-length", 0)) > LARGEST_FILE:
            raise too_large
        path = Path(self.session.scratch.name, token := secrets.token_hex(8), name)
        try:
            path.parent.mkdir()
            with path.open("wb") as file:
                async for chunk in request.stream():
                    if file.tell() + len(chunk) > LARGEST_FILE:
                        raise too_large
                    file.write(chunk)
            self.files[token] = path
        except (OSError, ClientDisconnect) as error:
            raise InputError(f"cannot keep {name}: {error}") from None
        finally:
            if token not in self.files:
                path.unlink(missing_ok=True)
        return token


async def upload(request: Request) -> PlainTextResponse:
    if not (inbox := _inboxes.get(request.path_params["key"])):
        return PlainTextResponse("this page is out of date; reload it", 404)
    try:
        return PlainTextResponse(await inbox.receive(request))
    except InputError as error:
        return PlainTextResponse(str(error), 400)


def is_grid(path: Path) -> bool:
    """NOAA names its GRIB files like gfs.t00z.pgrb2.0p25.f003."""
    return path.suffix.lower() in GRIDS or bool(re.search(r"grb2\..*\.f\d+$", path.name))


def _safe_name(given: str) -> str:
    name = Path(re.sub(r"[^\w .()+-]", "_", re.split(r"[/\\]", given)[-1]).strip(". ") or "_")
    if name.suffix.lower() not in KNOWN and not is_grid(name):
        raise InputError(f"{name} is not a kind of file that is read: {' '.join(sorted(KNOWN))}")
    return name.stem[:60] + name.suffix[:20]
