"""The classifier, as a scikit-learn estimator."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import column_or_1d, validate_data

from lastknown.arrays import Floats, Ints
from lastknown.belief.weights import log_of
from lastknown.errors import InputError, suggestion, within
from lastknown.odds.chances import DECIBANS, Value, read_shares, unmasked
from lastknown.odds.evidence import in_order
from lastknown.odds.learn.columns import Columns, distinct, is_dictionary
from lastknown.odds.learn.family import Family, Training
from lastknown.odds.learn.parametric import Gamma, Lognormal, Normal, Poisson
from lastknown.odds.learn.tabulated import Categorical, KernelDensity
from lastknown.odds.learn.words import Text, WordCounts, is_prose

FAMILIES: dict[str, type[Family]] = {
    "normal": Normal,
    "lognormal": Lognormal,
    "gamma": Gamma,
    "poisson": Poisson,
    "categorical": Categorical,
    "kernel": KernelDensity,
    "words": WordCounts,
}


@dataclass(frozen=True)
class Shares:
    """Why each row got its label and not the runner-up, in decibans that add up to the log-odds."""

    labels: NDArray[Any]
    rivals: NDArray[Any]
    prior: Floats
    features: list[str]
    values: Any  # by row and feature; sparse if there are words

    def largest(self, row: int, count: int = 5) -> dict[str, float]:
        """The features that weighed most, for the label or against it."""
        if sparse.issparse(self.values):
            stored = slice(*self.values.indptr[row : row + 2])
            features, values = self.values.indices[stored], self.values.data[stored]
        else:
            features, values = np.arange(len(self.features)), self.values[row]
        order = np.argsort(-np.abs(values), kind="stable")[:count]
        return {self.features[features[at]]: float(values[at]) for at in order if values[at]}


class NaiveBayes(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Naive Bayes with a family for each column, and with missing values.

    Args:
        families: One of `FAMILIES` for all columns, a list of them, or a mapping from some columns'
            names or positions. Otherwise numbers are normal, sparse matrices and prose are words,
            and the rest is categorical.
        priors: The classes' base rates, by class or in sorted order. The default is as in training.
        alpha: Added to each count of a category or word; rows at the mean for a Poisson rate.
        var_smoothing: The share of the widest column's variance that is added to every variance.
        shrinkage: Rows with the whole column's spread that are added to each class's spread.
    """

    def __init__(
        self,
        families: str | Sequence[str] | Mapping[Any, str] | None = None,
        *,
        priors: Mapping[Any, Value] | Sequence[Value] | None = None,
        alpha: float = 1.0,
        var_smoothing: float = 1e-9,
        shrinkage: float = 0.0,
    ) -> None:
        self.families = families
        self.priors = priors
        self.alpha = alpha
        self.var_smoothing = var_smoothing
        self.shrinkage = shrinkage

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        smoothing = self.alpha, self.var_smoothing, self.shrinkage
        if not (self.alpha > 0 and all(0 <= amount < np.inf for amount in smoothing)):
            raise InputError("alpha must be above 0, and var_smoothing and shrinkage at least 0")
        data = self._read(X, reset=True)
        classes, codes = _read_labels(y, data.count)
        weights = _read_weights(sample_weight, data.count)
        if not weights.all():
            kept = np.flatnonzero(weights)
            data, codes, weights = data.rows(kept), codes[kept], weights[kept]
        families = _choose_families(self.families, data)
        training = Training(len(classes), codes, weights, *smoothing)
        parts = [kind(data, chosen, training) for kind, chosen in _groups(families, data)]
        counts = np.bincount(codes, weights, len(classes))
        self.class_prior_ = counts / counts.sum()
        if self.priors is not None:
            with within("priors"):
                given = in_order(self.priors, classes.tolist())
                self.class_prior_ = read_shares(dict(zip(map(str, classes), given, strict=True)))
        self.classes_, self.class_count_, self.parts_ = classes, counts, parts
        self.families_ = dict(zip(data.names, families, strict=True))
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        winners = self._scores(self._read(X)).argmax(axis=1)
        return self.classes_[winners]  # type: ignore[no-any-return]

    def predict_log_proba(self, X: Any) -> Floats:
        scores = self._below_the_best(X)
        return (scores - np.log(np.exp(scores).sum(axis=0))).T  # type: ignore[no-any-return]

    def predict_proba(self, X: Any) -> Floats:
        weights = np.exp(self._below_the_best(X))
        return (weights / weights.sum(axis=0)).T  # type: ignore[no-any-return]

    def shares(self, X: Any) -> Shares:
        """Each feature's share in each prediction."""
        data = self._read(X)
        ranked = np.argsort(-self._scores(data), axis=1, kind="stable")
        winners, rivals = ranked[:, 0], ranked[:, min(1, len(self.classes_) - 1)]
        blocks = [part.shares(data, winners, rivals) for part in self.parts_]
        if any(map(sparse.issparse, blocks)):
            values = sparse.hstack(list(map(sparse.csr_array, blocks)), format="csr")
        else:
            values = np.hstack(blocks)
        log_prior = log_of(self.class_prior_)
        return Shares(
            self.classes_[winners],
            self.classes_[rivals],
            DECIBANS * (log_prior[winners] - log_prior[rivals]),
            [feature for part in self.parts_ for feature in part.features(data)],
            DECIBANS * values,
        )

    def _scores(self, data: Columns) -> Floats:
        scores = np.tile(log_of(self.class_prior_), (data.count, 1))
        for part in self.parts_:
            part.add_to(scores, data)
        return scores

    def _below_the_best(self, X: Any) -> Floats:
        """By class and row, since NumPy is slow to reduce along a short last axis."""
        scores = np.ascontiguousarray(self._scores(self._read(X)).T)
        return scores - scores.max(axis=0)  # type: ignore[no-any-return]

    def _read(self, X: Any, reset: bool = False) -> Columns:
        if not reset and not hasattr(self, "parts_"):
            raise NotFittedError("This NaiveBayes is not fitted yet; call `fit` first.")
        if is_dictionary(X):
            if not reset and (absent := [name for name in self.families_ if name not in X]):
                raise InputError(f"there is no column {absent[0]!r}")
            if reset:
                self.n_features_in_, self.feature_names_in_ = len(X), np.array(list(X), object)
            return Columns.read(X if reset else {name: X[name] for name in self.families_})
        data = Columns.read(X)
        # Its checks of names cost more than a small prediction, so they run only where needed.
        unnamed = isinstance(data.names, range) and not hasattr(self, "feature_names_in_")
        if unnamed and reset:
            self.n_features_in_ = len(data.names)
        elif not unnamed or len(data.names) != self.n_features_in_:
            validate_data(self, X, reset=reset, skip_check_array=True)
        return data


def _read_labels(y: Any, count: int) -> tuple[NDArray[Any], Ints]:
    if y is None:
        raise InputError("NaiveBayes requires y to be passed, but the target y is None")
    labels = np.asarray(unmasked(y))
    labels = labels if labels.ndim == 1 else column_or_1d(labels, warn=True)
    if len(labels) != count:
        raise InputError(f"there are {count:,} rows but {len(labels):,} labels")
    values, codes = distinct(labels)
    whole = all(isinstance(value, Real) and value % 1 == 0 for value in values)
    if not whole and not all(isinstance(value, str) for value in values):
        raise InputError(
            "Unknown label type: labels must be all text or all whole numbers, "
            "not continuous and not missing"
        )
    classes, ranks = np.unique(np.array(values, labels.dtype), return_inverse=True)
    return classes, ranks[codes]


def _read_weights(given: Any, count: int) -> Floats:
    if given is None:
        return np.ones(count)
    given = unmasked(given)
    weights = np.asarray(given, float) if np.ndim(np.asarray(given)) else np.full(count, given)
    if weights.shape != (count,) or not ((weights >= 0) & (weights < np.inf)).all():
        raise InputError("sample_weight needs one finite weight for each row, none negative")
    if not weights.any():
        raise InputError("every sample weight is zero")
    return weights


def _choose_families(given: Any, data: Columns) -> list[str]:
    width = len(data.names)
    if given is None or isinstance(given, Mapping):
        if isinstance(data.values, list):
            families = list(map(_usual_family, data.values))
        else:
            families = ["words" if data.is_sparse else _usual_family(data.values)] * width
        places: dict[Any, Any] = {name: at for at, name in enumerate(data.names)} if given else {}
        for name, family in (given or {}).items():
            if name not in places and name not in range(width):
                hint = suggestion(str(name), map(str, data.names[:50]))
                raise InputError(f"there is no column {name!r}. {hint}")
            families[places[name] if name in places else int(name)] = family
    else:
        families = [given] * width if isinstance(given, str) else list(given)
    if len(families) != width:
        raise InputError(f"there are {width} columns but {len(families)} families")
    for family in set(families) - FAMILIES.keys():
        raise InputError(f"'{family}' is not a family. {suggestion(str(family), FAMILIES)}")
    return families


def _usual_family(column: NDArray[Any]) -> str:
    if column.dtype.kind in "fiu":
        return "normal"
    return "words" if column.dtype.kind == "O" and is_prose(column) else "categorical"


def _groups(families: list[str], data: Columns) -> list[tuple[type[Family], Sequence[int]]]:
    """The columns of one family are fitted together, but each column of text stands alone."""
    if not isinstance(data.values, list) and len(set(families)) == 1:
        return [(FAMILIES[families[0]], range(len(families)))]
    groups: dict[tuple[type[Family], int | None], list[int]] = {}
    for at, family in enumerate(families):
        text = (
            family == "words" and isinstance(data.values, list) and data.values[at].dtype == object
        )
        groups.setdefault((Text, at) if text else (FAMILIES[family], None), []).append(at)
    return [(kind, chosen) for (kind, _), chosen in groups.items()]
