"""Asking a web service, and asking again after a fault that may pass."""

import re
import time
from collections.abc import Callable
from http.client import HTTPException
from typing import TypeVar
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

import numpy as np

from lastknown import progress
from lastknown.errors import InputError

T = TypeVar("T")

RETRY_AFTER = (1.0, 4.0, 15.0)  # seconds
LARGEST_REPLY = 128 * 2**20
USER_AGENT = "lastknown (search and rescue planning)"  # Overpass refuses a stock one

# From a refusal and the host: the problem and the seconds to wait. It raises if it will not pass.
Refusal = Callable[[HTTPError, str], tuple[str, float]]


def check_server(server: str | None) -> None:
    if server and not re.fullmatch(r"https?://[\w.:\[\]-]+(/[\w./-]*)?", server):
        raise InputError(f"'{server}' is not a server; write it like http://HOST:8080")


def ask(
    url: str,
    read: Callable[[bytes], T],
    refusal: Refusal,
    timeout: float,
    before_each: Callable[[], None] = lambda: None,
) -> T:
    """`read` raises ValueError for a reply that is broken."""
    host = urlsplit(url).netloc
    for pause in (*RETRY_AFTER, None):
        before_each()
        try:
            with urlopen(
                Request(url, headers={"User-Agent": USER_AGENT}), timeout=timeout
            ) as reply:
                content = reply.read(LARGEST_REPLY + 1)
            if len(content) > LARGEST_REPLY:
                raise InputError(f"{host} sent more than {LARGEST_REPLY >> 20} MB; ask for less")
            return read(content)
        except InputError:
            raise
        except HTTPError as refused:
            problem, asked = refusal(refused, host)
            pause = pause and max(pause, asked)
        except (OSError, HTTPException) as error:
            problem = f"cannot reach {host} ({getattr(error, 'reason', error)})"
        except ValueError:
            problem = f"{host} sent a broken reply, or a network's sign-in page"
        if pause:
            wait(pause, f"Waiting to ask {host} again")
    raise InputError(f"{problem}. It was asked {len(RETRY_AFTER) + 1} times; try again later.")


def printable(words: str) -> str:
    """A server's own words, fit to show."""
    return "".join(filter(str.isprintable, words))[:300].strip().rstrip(".")


def wait(seconds: float, task: str) -> None:
    """In short sleeps, so that it shows progress and can be cancelled."""
    naps = int(np.ceil(max(seconds, 0) * 4))
    for _ in progress.steps(task, range(naps), naps) if naps else ():
        time.sleep(seconds / naps)
