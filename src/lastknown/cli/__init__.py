"""The command line. Each command's module is imported only when it is run."""

import gc
import os
import sys
from collections.abc import Sequence
from importlib.metadata import version

from cyclopts import App, Parameter

from lastknown.cli.terminal import showing_progress
from lastknown.errors import InputError

app = App(
    name="lastknown",
    help="Bayesian search and tracking: where is it, and where do we look next?",
    version=lambda: version("lastknown"),
    default_parameter=Parameter(negative=()),
    help_format="plaintext",
    result_action="return_none",
)

COMMANDS = {
    "demo": ("search:demo", "Play a whole search from built-in data."),
    "new": ("search:new", "Write a commented case file to start from."),
    "map": ("search:map_", "Show where it may be."),
    "plan": ("search:plan", "Plan a search for the case's assets."),
    "log": ("log:log", "Add, retract or list evidence."),
    "review": ("search:review", "Weigh whether to go on searching."),
    "rehearse": ("search:rehearse", "Play the search many times, by our planner and by others."),
    "serve": ("serve:serve", "Run the whole search on a map page."),
    "fetch": ("forcing:fetch", "Download currents and wind for a case."),
    "inspect": ("forcing:inspect", "Say what a forecast file holds."),
    "objects": ("search:objects", "List or search the things that can be lost at sea."),
    "track": ("track:track", "Clean, smooth and forecast a track of fixes."),
    "slam": ("slam:slam", "Find a robot's path and a map from a laser log."),
    "localize": ("slam:localize", "Find a robot on a known map."),
    "graph": ("slam:graph", "Optimise a pose graph."),
    "odds": ("odds:app", "Weigh everyday evidence."),
}
for order, (name, (target, summary)) in enumerate(COMMANDS.items()):
    app.command(f"lastknown.cli.{target}", name=name, help=summary, sort_key=order)


def run(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    try:
        with showing_progress():
            app(arguments)
        sys.stdout.flush()
    except InputError as error:
        print(f"lastknown: {error}", file=sys.stderr)
        return 1
    except MemoryError:
        print("lastknown: out of memory; try fewer particles or a smaller input", file=sys.stderr)
        return 1
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


def main() -> None:
    # The kernels keep every core busy; threads in the linear algebra library would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # The libraries make a great many lasting objects; looking through them for garbage, again and
    # again and once more at exit, would be a fifth of a short command's time.
    gc.set_threshold(500_000)
    for stream in (sys.stdout, sys.stderr):  # a name that the terminal lacks must not stop a plan
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    status = run()
    gc.freeze()
    sys.exit(status)
