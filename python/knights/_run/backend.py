"""Chooses between the compiled kernels and the Python fallback. No other module decides."""

import functools
import importlib
import os
import warnings
from types import ModuleType
from typing import Literal, TypeAlias

from knights._errors import InputError
from knights._run.checks import check_choice
from knights._run.interrupts import uninterrupted

Backend: TypeAlias = Literal["compiled", "python"]
BackendChoice: TypeAlias = Literal["auto", "compiled", "python"]

BACKENDS: tuple[BackendChoice, ...] = ("auto", "compiled", "python")


def backend() -> Backend:
    """What `backend="auto"` picks. The environment variable KNIGHTS_BACKEND overrides it."""
    return choose_backend("auto")


def choose_backend(requested: object) -> Backend:
    """The back end for a call's `backend` argument."""
    choice = check_choice("backend", requested, BACKENDS)
    if choice == "auto":
        override = os.environ.get("KNIGHTS_BACKEND") or "auto"
        choice = check_choice("KNIGHTS_BACKEND", override, BACKENDS)
    if choice == "python":
        return "python"
    failure = _import_failure()
    if failure is None:
        return "compiled"
    if choice == "compiled":
        raise InputError(
            f"the compiled back end was asked for, but it is missing ({failure}); "
            "reinstall knights with a C compiler at hand, or use the 'python' back end"
        )
    _warn_once(failure)
    return "python"


@functools.cache
def kernel(name: str, backend: Backend) -> ModuleType:
    """A module of `knightcore`, such as "backtrack", or its namesake in the fallback."""
    package = "knightcore" if backend == "compiled" else "knights._fallback"
    return importlib.import_module(f"{package}.{name}")


@functools.cache
def _import_failure() -> str | None:
    try:
        with uninterrupted():  # Ctrl-C could become an ImportError, and so choose the fallback
            importlib.import_module("knightcore")
    except ImportError as error:
        # Python blames a circular import when a kernel's binary is not there.
        return "it was not compiled" if str(error.name).startswith("knightcore") else str(error)
    return None


@functools.cache
def _warn_once(failure: str) -> None:
    warnings.warn(
        f"the compiled core of knights is missing ({failure}), so the Python fallback is in use. "
        "It gives the same results, except that a seed draws other samples, but is tens to "
        "hundreds of times slower and cannot count the chessboard. Reinstall with a C compiler at "
        "hand, or set KNIGHTS_BACKEND=python to silence this warning.",
        RuntimeWarning,
        stacklevel=2,
    )
