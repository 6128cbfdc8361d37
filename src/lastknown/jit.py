"""How hot loops are compiled and spread over threads."""

import inspect
import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from threadpoolctl import ThreadpoolController

from lastknown import progress

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")
R = TypeVar("R")

# NaN and infinity keep their meaning: they mark missing data and times that never come.
OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "fastmath": {"contract", "reassoc", "arcp", "nsz"},
    "nogil": True,
}


class _MendingCache(FunctionCache):  # type: ignore[misc]
    """Numba's own cache raises on a damaged file or a full disk, neither of which should stop a
    search; and it goes on using a kernel after a module that it inlines has changed."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._sources = sorted(_sources_of(function.__module__))

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        return super()._index_key(signature, codegen), *self._sources

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first load its whole compiler, which takes longer than most commands' work.
        rtsys.initialize(context)
        try:
            return self._load_overload(signature, context)
        except Exception:
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, result)


@cache
def _sources_of(module: str) -> frozenset[float]:
    """When each was last changed: a module, and those of ours that it takes anything from."""
    found, waiting = set[str](), {module}
    while waiting:
        found.add(name := waiting.pop())
        homes = {getattr(value, "__module__", None) for value in vars(sys.modules[name]).values()}
        waiting |= {str(home) for home in homes if str(home).startswith("lastknown.")} - found
    return frozenset(Path(inspect.getfile(sys.modules[name])).stat().st_mtime for name in found)


def kernel(function: F, **options: bool) -> F:
    """Compile once, and keep on disk."""
    compiled = numba.njit(no_cfunc_wrapper=True, **options, **OPTIONS)(function)
    with suppress(RuntimeError):  # with nowhere to write, it is compiled on every run
        compiled._cache = _MendingCache(function)
    return cast(F, compiled)


def borrowing_kernel(function: F) -> F:
    """For one that makes no array, and so need not count references to those that it is lent."""
    return kernel(function, _nrt=False)


def helper(function: F) -> F:
    """A part of a kernel, inlined so that the loop round it can use vector instructions."""
    options = {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(F, numba.njit(**options, **OPTIONS)(function))


def in_threads(task: str, work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """`work` on each item, in order. NUMBA_NUM_THREADS sets how many run at once."""
    pool = ThreadPoolExecutor(numba.config.NUMBA_NUM_THREADS)
    try:
        return list(progress.steps(task, pool.map(work, items), len(items)))
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The linear algebra library's own threads would spin against the kernels', and would make
    the rounding of a sum, and so a whole plan, depend on their number."""
    with _thread_pools().limit(limits=1, user_api="blas"):
        yield


_thread_pools = cache(ThreadpoolController)


@cache
def _say_compiling() -> None:
    logging.getLogger("lastknown").warning("Compiling for this machine; later runs skip this.")


class _CompileNotice(event.Listener):  # type: ignore[misc]
    def on_start(self, compilation: Any) -> None:
        if compilation.data["dispatcher"].py_func.__module__.startswith("lastknown."):
            _say_compiling()

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
