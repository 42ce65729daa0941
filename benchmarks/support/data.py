"""Finds the third-party rigs, props and maps, which are optional and not in the repository."""

import os
from collections.abc import Iterable
from pathlib import Path

SETTING = "RTS_PREVIEW_DATA"


def find_data(what: str, files: Iterable[str]) -> Path | None:
    """Return the folder that the setting names, or None unless its `data/` has all of `files`.

    None means that the benchmark generates its own `what`. Either way, the choice is printed.
    """
    setting = os.environ.get(SETTING)
    if not setting:
        reason = f"{SETTING} is not set"
    elif absent := [file for file in files if not Path(setting, "data", file).exists()]:
        reason = f"{Path(setting, 'data', absent[0])} is missing"
    else:
        print(f"Input: third-party {what}, from {Path(setting, 'data')}.")
        return Path(setting).resolve()
    print(f"Input: generated {what}, since {reason}. docs/benchmarks.md has figures for third-party {what}.")
    return None
