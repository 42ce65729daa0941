"""Counts the add-on's lines of Python as they run, which unlike a time is the same on any machine."""

import re
import sys
from collections import Counter
from contextlib import contextmanager

_ADD_ON = re.compile(r"rts_addon\.|bl_ext\.")


@contextmanager
def lines_run(apart_from=()):
    """Yields a count by function. Nothing counts within the functions `apart_from`."""
    counts, left_out, muted = Counter(), {function.__code__ for function in apart_from}, []

    def on_call(frame, _event, _argument):
        if frame.f_code in left_out:
            muted.append(frame)
            return on_return
        return on_line if not muted and _ADD_ON.match(frame.f_globals.get("__name__", "")) else None

    def on_return(_frame, event, _argument):
        if event == "return":
            muted.pop()
        return on_return

    def on_line(frame, _event, _argument):
        counts[f"{frame.f_globals['__name__']}.{frame.f_code.co_name}"] += 1
        return on_line

    before = sys.gettrace()
    sys.settrace(on_call)
    try:
        yield counts
    finally:
        sys.settrace(before)


def grown(few, many, by):
    """The functions that ran so many lines more."""
    return {
        function: (few[function], count) for function, count in many.items() if count > few[function] + by
    }
