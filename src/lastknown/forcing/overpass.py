"""OpenStreetMap's data for a window, from an Overpass server, in one request."""

import os
import re
from urllib.error import HTTPError
from urllib.parse import urlencode

from lastknown.earth.geodesy import Window, unwrap
from lastknown.errors import InputError
from lastknown.forcing import service
from lastknown.formats.osm import Tags

PUBLIC_SERVER, SERVER_VARIABLE = "https://overpass-api.de", "LASTKNOWN_OVERPASS"
# What a request declares that it may use. Both are well under the server's defaults, since a modest
# request is let in sooner.
SECONDS, BYTES = 90, 256 * 2**20
RATE_LIMITED, NO_ROOM, PAUSE = 429, 504, 30.0  # the operators ask for this pause after either


def address(server: str | None) -> str:
    server = server or os.environ.get(SERVER_VARIABLE)
    service.check_server(server)
    server = (server or PUBLIC_SERVER).rstrip("/")
    return server if server.endswith("/interpreter") else f"{server}/api/interpreter"


def download(tags: Tags, window: Window, server: str | None) -> bytes:
    """An .osm file of the ways and relations with any of the tags, whole and with their nodes."""
    # A box whose west is east of its east is one that crosses 180°.
    west, east = unwrap(window.west, 0), unwrap(window.east, 0)
    box = f"({window.south:.5f},{west:.5f},{window.north:.5f},{east:.5f})"
    kinds = ("way", "relation")
    wanted = "".join(f'{kind}["{key}"="{value}"]{box};' for key, value in tags for kind in kinds)
    query = f"[out:xml][timeout:{SECONDS}][maxsize:{BYTES}];({wanted});(._;>;);out body;"
    url = f"{address(server)}?{urlencode({'data': query})}"
    return service.ask(url, _whole, _refusal, SECONDS + 30)


def _whole(reply: bytes) -> bytes:
    """A query that runs out of time or memory still ends well, with part of the data and a
    remark."""
    if b"<osm" not in reply[:1024] or not reply.rstrip().endswith(b"</osm>"):
        raise ValueError
    if remark := re.search(rb"<remark>(.*?)</remark>", reply[-4096:], re.DOTALL):
        words = service.printable(remark[1].decode(errors="replace"))
        raise InputError(f"the server gave up ({words}). Try again later, or with a smaller reach.")
    return reply


def _refusal(refusal: HTTPError, host: str) -> tuple[str, float]:
    refusal.close()
    problem = f"{host} says: {refusal.code} {service.printable(str(refusal.reason))}"
    if refusal.code in (RATE_LIMITED, NO_ROOM):
        return f"{problem}, so it is busy", PAUSE
    if refusal.code < 500:
        raise InputError(problem)
    return problem, 0.0
