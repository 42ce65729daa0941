"""Reading and writing scenario files."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from .problem import Problem
from .scenario import Scenario, parse_scenario
from .schema import encode


def load_scenario(path: str | os.PathLike[str]) -> Scenario:
    """Read and check a scenario file. A Problem names the file or the key at fault."""
    try:
        # Given bytes, json tells UTF-8, with or without a BOM, from UTF-16 and UTF-32.
        data = json.loads(Path(path).read_bytes(), object_pairs_hook=_refuse_repeats)
    except OSError as error:
        raise Problem(str(path), f"cannot be read ({error.strerror})") from None
    except UnicodeDecodeError:
        raise Problem(str(path), "is not Unicode text", "Save it as UTF-8") from None
    except ValueError as error:
        raise Problem(str(path), f"is not valid JSON ({error})") from None
    except RecursionError:
        raise Problem(str(path), "is nested too deeply to be a scenario") from None
    return parse_scenario(data)


def save_scenario(scenario: Scenario, path: str | os.PathLike[str]) -> None:
    with whole_file(path) as file:
        file.write(_layout(encode(scenario)).encode())


@contextmanager
def whole_file(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A file that appears under its name only once all of it is written."""
    draft = Path(f"{path}.{os.getpid()}.part")
    try:
        try:
            with draft.open("wb") as file:
                yield file
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise Problem(str(path), f"cannot be written ({error.strerror})") from None


def _refuse_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table = dict(pairs)
    if len(table) < len(pairs):
        keys = [key for key, _ in pairs]
        raise Problem(next(key for key in table if keys.count(key) > 1), "this key is given twice")
    return table


def _layout(scenario: dict[str, Any]) -> str:
    """A line for each unit, order and so on, which reads and diffs well."""

    def text(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False, allow_nan=False)

    def section(value: Any) -> str:
        if isinstance(value, list) and value:
            return "[\n    " + ",\n    ".join(map(text, value)) + "\n  ]"
        return text(value)

    return "{\n" + ",\n".join(f"  {text(key)}: {section(value)}" for key, value in scenario.items()) + "\n}\n"
