"""Particles as CSV. A million rows must not take longer to write than to drift."""

from pathlib import Path

import numpy as np

from lastknown.arrays import Bools, Floats, Ints
from lastknown.formats.files import replacing
from lastknown.jit import helper, kernel

_LONGEST_ROW = 52


def write_particles(
    path: Path, lat: Floats, lon: Floats, weight: Floats, flags: dict[str, Bools]
) -> None:
    exponent = np.floor(np.log10(np.maximum(weight, 1e-99)))
    micro = np.rint(np.array([lat, lon, weight / 10**exponent]) * 1e6).astype(np.int64)
    with replacing(path) as scratch, scratch.open("wb") as file:
        file.write(f"lat,lon,weight,{','.join(flags)}\n".encode())
        file.write(_rows(micro, (-exponent).astype(np.int64), np.array([*flags.values()])).data)


@kernel
def _rows(micro: Ints, places: Ints, flags: Bools) -> Ints:
    """Rows such as 47.900000,-125.000000,1.250000e-5,0, written from the last byte backward."""
    text = np.empty(len(places) * _LONGEST_ROW, np.uint8)
    at = len(text)
    for i in range(len(places) - 1, -1, -1):
        at = _put(text, at, ord("\n"))
        for flag in range(len(flags) - 1, -1, -1):
            at = _put(text, _digits(text, at, int(flags[flag, i]), 1), ord(","))
        at = _put(text, _put(text, _digits(text, at, places[i], 1), ord("-")), ord("e"))
        for column in (2, 1, 0):
            whole, part = divmod(abs(micro[column, i]), 1_000_000)
            at = _digits(text, _put(text, _digits(text, at, part, 6), ord(".")), whole, 1)
            if micro[column, i] < 0:
                at = _put(text, at, ord("-"))
            if column:
                at = _put(text, at, ord(","))
    return text[at:]


@helper
def _put(text: Ints, at: int, byte: int) -> int:
    text[at - 1] = byte
    return at - 1


@helper
def _digits(text: Ints, at: int, number: int, least: int) -> int:
    while number > 0 or least > 0:
        at, number, least = _put(text, at, ord("0") + number % 10), number // 10, least - 1
    return at
