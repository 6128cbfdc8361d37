"""Arrays, sparse matrices, data frames and dictionaries of columns, behind one interface."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils import check_array

from lastknown.arrays import Ints
from lastknown.errors import InputError
from lastknown.odds.chances import unmasked

Column = NDArray[Any]  # numbers with NaN for what is missing, or objects with None

SMALL_CODES = 2**16  # whole numbers below this are told apart without sorting


@dataclass(frozen=True)
class Columns:
    names: Sequence[Any]  # positions, where the input has no names
    values: Any  # one matrix of numbers, dense or sparse; or else a list of columns
    count: int  # of rows

    @classmethod
    def read(cls, given: Any) -> Self:
        if is_dictionary(given) or hasattr(given, "columns"):
            return cls._of_named(given)
        given = unmasked(given)
        if isinstance(given, list | tuple) and np.asarray(given).dtype.kind in "US":
            given = np.array(given, object)  # or the numbers among the text would become text
        ready = type(given) is np.ndarray and given.ndim == 2 and given.dtype.kind in "fiub"
        if not (ready and given.size):
            given = check_array(given, accept_sparse="csr", dtype=None, ensure_all_finite=False)
        values = given if given.dtype.kind in "fiub" else list(map(_column, given.T))
        return cls(range(given.shape[1]), values, given.shape[0])

    @classmethod
    def _of_named(cls, given: Any) -> Self:
        names = list(getattr(given, "columns", given))
        if len(set(names)) < len(names):
            raise InputError("two columns have the same name")
        types = getattr(given, "dtypes", [None])
        if names and len(given) and all(isinstance(t, np.dtype) and t.kind in "fiu" for t in types):
            return cls(names, np.asarray(given), len(given))
        columns = [_column(given[name]) for name in names]
        if len({column.shape for column in columns}) != 1 or columns[0].ndim != 1:
            raise InputError("give at least one column, all of the same length")
        if not len(columns[0]):
            raise InputError("there are no rows")
        return cls(names, columns, len(columns[0]))

    @property
    def is_sparse(self) -> bool:
        return bool(sparse.issparse(self.values))

    def rows(self, chosen: Ints) -> "Columns":
        if isinstance(self.values, list):
            return Columns(self.names, [column[chosen] for column in self.values], len(chosen))
        return Columns(self.names, self.values[chosen], len(chosen))

    def column(self, at: int) -> Column:
        if isinstance(self.values, list):
            return self.values[at]  # type: ignore[no-any-return]
        column = self.values[:, [at]].toarray()[:, 0] if self.is_sparse else self.values[:, at]
        return np.ascontiguousarray(column)

    def numbers(self, chosen: Sequence[int]) -> Any:
        """Those columns as one matrix, without a copy if they are all there is."""
        if isinstance(self.values, list):
            return np.array([self.floats(at) for at in chosen]).T
        return self.values if len(chosen) == len(self.names) else self.values[:, chosen]

    def floats(self, at: int) -> Column:
        try:
            return np.asarray(self.column(at), float)
        except (TypeError, ValueError) as error:
            raise InputError(f"column {self.names[at]!r} must hold numbers: {error}") from None


def is_dictionary(given: Any) -> bool:
    return isinstance(given, Mapping) and not sparse.issparse(given)  # one sparse format is a dict


def _column(given: Any) -> Column:
    given = unmasked(given)
    kind = getattr(getattr(given, "dtype", None), "kind", "O")
    if kind in "mMc":
        raise InputError("turn dates, durations and complex numbers into plain numbers first")
    if hasattr(given, "isna"):  # pandas, with its own missing values and categories
        if kind in "fiu":
            return given.to_numpy(float, na_value=np.nan)  # type: ignore[no-any-return]
        cells = given.astype(object).where(given.notna(), None).to_numpy()
        return cells if given.dtype.name == "category" else _column(cells)
    if kind in "fiub":
        return np.asarray(given)
    cells = np.array(given, object)
    kinds = set(map(type, cells.flat)) - {type(None)}
    if kinds and bool not in kinds and all(issubclass(kind, Real) for kind in kinds):
        return cells.astype(float)
    return cells if kinds <= {str} else np.asarray(np.frompyfunc(_category, 1, 1)(cells))


def _category(cell: object) -> object:
    if cell is None or isinstance(cell, Real | np.bool_):
        return cell if cell == cell else None
    return str(cell)


def distinct(column: Column) -> tuple[list[Any], Ints]:
    """The values that occur, and which of them is in each row. NaN becomes None."""
    if column.dtype.kind not in "fiub":
        cells = column.tolist()
        index = {cell: at for at, cell in enumerate(dict.fromkeys(cells))}
        return list(index), np.fromiter(map(index.__getitem__, cells), np.intp, len(cells))
    if column.min() >= 0 and column.max() < SMALL_CODES:
        codes = column.astype(np.intp, copy=False)
        if column.dtype.kind != "f" or np.array_equal(codes, column):
            occurs = np.bincount(codes) > 0
            values = np.flatnonzero(occurs).tolist()
            return values, codes if occurs.all() else (np.cumsum(occurs) - 1)[codes]
    found, codes = np.unique(column, return_inverse=True)
    return [value if value == value else None for value in found.tolist()], codes
