"""JSON as people save it, and files that are written whole or not at all."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from .problem import Problem

AnyPath = str | os.PathLike[str]

LARGEST_FILE = 256 << 20  # bytes


def read_json(path: AnyPath) -> Any:
    try:
        with Path(path).open("rb") as file:
            content = file.read(LARGEST_FILE + 1) if os.fstat(file.fileno()).st_size <= LARGEST_FILE else None
        if content is None or len(content) > LARGEST_FILE:
            raise Problem(str(path), f"is larger than the limit of {LARGEST_FILE >> 20} MB")
        if Path(path).suffix.lower() == ".blend":
            raise Problem(str(path), "is a Blender file", "Open it, and press Export in the Takes panel")
        if not content.strip():
            raise Problem(str(path), "is empty")
        # Given bytes, json tells UTF-8, with or without a BOM, from UTF-16 and UTF-32.
        return json.loads(content, object_pairs_hook=_refuse_repeats)
    except OSError as error:
        raise Problem(str(path), f"cannot be read ({error.strerror})") from None
    except UnicodeDecodeError:
        raise Problem(str(path), "is not Unicode text", "Save it as UTF-8") from None
    except json.JSONDecodeError as error:
        raise Problem(str(path), f"is not valid JSON ({error})", _remedy_for(error)) from None
    except ValueError as error:
        raise Problem(str(path), f"is not valid JSON ({error})") from None
    except RecursionError:
        raise Problem(str(path), "is nested too deeply", "No key lies more than 12 levels down") from None


@contextmanager
def whole_file(path: AnyPath) -> Iterator[BinaryIO]:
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


def _remedy_for(error: json.JSONDecodeError) -> str:
    """For what other languages allow, and JSON does not."""
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if rest.startswith(("//", "/*", "#")):
        return "JSON has no comments"
    if rest.startswith(("'", "True", "False", "None")):
        return "JSON has double quotes, and true, false and null"
    if re.match(r",\s*[]}]", before[-1:] + rest) or re.match(r",\s*[]}]", rest):
        return "Remove the comma after the last item"
    return ""


def _refuse_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table = dict(pairs)
    if len(table) < len(pairs):
        keys = [key for key, _ in pairs]
        raise Problem(next(key for key in table if keys.count(key) > 1), "this key is given twice")
    return table
