"""Users' arrays, made plain and checked, with errors that name them."""

import numpy as np
from numpy.typing import ArrayLike

from lastknown.arrays import Floats
from lastknown.errors import InputError


def numbers(value: ArrayLike, name: str, missing: bool = False) -> Floats:
    """A C-ordered array of doubles. Masked entries become NaN, which only `missing` allows."""
    try:
        if isinstance(value, np.ma.MaskedArray):
            value = np.ma.filled(value.astype(float), np.nan)
        array = np.asarray(value, float, order="C")
    except (TypeError, ValueError):
        raise InputError(f"{name} must be numbers, in rows of equal length") from None
    if not missing and not np.isfinite(array).all():
        raise InputError(f"{name} holds NaN or infinity")
    return array


def covariances(value: ArrayLike, size: int, name: str) -> Floats:
    """A stack (count, size, size). One number, or a row of them, is the diagonal."""
    array = numbers(value, name)
    if array.shape in ((), (size,)):
        array = np.eye(size) * array
    if array.ndim > 3 or array.shape[-2:] != (size, size):
        raise InputError(f"{name} has shape {array.shape}, but must be ({size}, {size})")
    return array.reshape(-1, size, size)


def positive(value: float, name: str, or_zero: bool = False) -> float:
    if np.ndim(value) or np.asarray(value).dtype.kind not in "fiu":
        raise InputError(f"{name} must be a plain number: {value!r}")
    if not (0 < value < np.inf or (or_zero and value == 0)):
        raise InputError(f"{name} must be {'zero or more' if or_zero else 'above zero'}: {value}")
    return float(value)


def components(indices: tuple[int, ...], size: int, name: str) -> tuple[int, ...]:
    if not all(isinstance(index, int | np.integer) and 0 <= index < size for index in indices):
        raise InputError(f"{name} is {indices}, but components are numbered 0 to {size - 1}")
    return tuple(indices)


def sigmas(value: ArrayLike, size: int, name: str) -> Floats:
    """Standard deviations: one for all, or one each."""
    array = numbers(value, name)
    if array.shape not in ((), (size,)) or (array < 0).any():
        raise InputError(f"{name} must be one number or {size}, and not negative: {value!r}")
    return array * np.ones(size)
