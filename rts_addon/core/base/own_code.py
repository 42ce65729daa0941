"""Calls code that the calling program has passed in, so that any error in it says whose code it was."""

import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from .problem import Problem

T = TypeVar("T")


def call_own(subject: str, function: Callable[..., T], /, *arguments: Any, **keywords: Any) -> T:
    """Call the function. An exception becomes the cause of a Problem that has this subject."""
    __tracebackhide__ = True
    try:
        return function(*arguments, **keywords)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)[1:]
        place = f" at {Path(frames[0].filename).name}:{frames[0].lineno}" if frames else ""
        fault = f"raised {type(error).__name__}{place}: {error}".rstrip(".: ")
        raise Problem(subject, fault) from error


def name_of(function: object) -> str:
    """Return the name of a function, of the one inside a `partial`, or of a callable object's class."""
    function = getattr(function, "func", function)
    return str(getattr(function, "__name__", type(function).__name__))
