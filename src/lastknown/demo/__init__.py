"""Whole searches played from built-in data."""

from collections.abc import Iterator
from importlib import import_module
from itertools import count
from pathlib import Path

from lastknown.errors import InputError, suggestion

# Each is a module and its function, imported only when played.
DEMOS = {
    "sea": "sea.play",
    "river": "inshore.river",
    "strait": "inshore.strait",
    "scorpion": "scorpion.play",
    "af447": "wrecks.af447",
    "palomares": "wrecks.palomares",
    "hiker": "hiker.play",
    "landing": "tracking.landing",
    "chase": "tracking.chase",
    "road": "tracking.road",
}


def play(name: str, folder: Path | None = None) -> Iterator[str]:
    """Yields the story as it unfolds. The case and its pictures are left in a new folder."""
    if name not in DEMOS:
        raise InputError(f"there is no demo '{name}'. {suggestion(name, DEMOS)}")
    numbered = (Path(f"lastknown-demo-{n}" if n > 1 else "lastknown-demo") for n in count(1))
    folder = folder or next(path for path in numbered if not path.exists())
    try:
        folder.mkdir(parents=True)
    except OSError as error:
        raise InputError(f"cannot make the new folder {folder}: {error.strerror}") from None
    module, function = DEMOS[name].split(".")
    yield from getattr(import_module(f"lastknown.demo.{module}"), function)(folder)
    yield f"\nThe files are in {folder}: {', '.join(sorted(p.name for p in folder.glob('[!.]*')))}"
