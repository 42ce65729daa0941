"""Reads JSON files with helpful errors, and writes files atomically."""

import itertools
import json
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from .problem import Problem

AnyPath = str | os.PathLike[str]

LARGEST_FILE = 256 << 20  # bytes

# With backups such as .blend1. Windows drops dots and spaces from the end of a name.
_BLEND_NAME = re.compile(r"\.blend\d*@?[. ]*$", re.IGNORECASE)
_BLEND_MAGIC = (b"BLENDER", b"\x28\xb5\x2f\xfd")  # plain, and compressed with Zstandard


def read_json(path: AnyPath) -> Any:
    """Parse a JSON file. Any failure, including a repeated key, raises a Problem that names the cause."""
    try:
        with Path(path).open("rb") as file:
            content = file.read(LARGEST_FILE + 1) if os.fstat(file.fileno()).st_size <= LARGEST_FILE else None
        if content is None or len(content) > LARGEST_FILE:
            raise Problem(str(path), f"is larger than the limit of {LARGEST_FILE >> 20} MB")
        if _BLEND_NAME.search(str(path)):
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


def json_files(folder: Path, within: str = "") -> list[Path]:
    """Return the JSON files of a folder, or of its subfolders that match the glob `within`.

    The `._NAME.json` files that macOS leaves on shared drives and in zips hold no JSON, and are skipped.
    """
    return sorted(
        path for path in folder.glob(within + "*.[jJ][sS][oO][nN]") if not path.name.startswith("._")
    )


@contextmanager
def whole_file(path: AnyPath) -> Iterator[BinaryIO]:
    """Write one file atomically, as `whole_files` does."""
    with whole_files([path]) as (file,):
        yield file


@contextmanager
def whole_files(paths: Sequence[AnyPath]) -> Iterator[list[BinaryIO]]:
    """Open a draft for each path, and rename the drafts over their files once all are written.

    Windows cannot replace a file that another program holds open. Such a draft is kept under a free name
    beside it, the other files are still put in place, and then a Problem says where the result is.
    """
    drafts: list[Path] = []
    at_fault = ""
    try:
        with ExitStack() as stack:
            files: list[BinaryIO] = []
            for path in paths:
                at_fault = str(path)
                _require_replaceable(path)
                draft = Path(f"{os.path.realpath(path)}.{os.getpid()}.part")
                files.append(stack.enter_context(draft.open("wb")))
                drafts.append(draft)
            at_fault = ", ".join(map(str, paths))
            yield files
    except BaseException as error:
        for draft in drafts:
            draft.unlink(missing_ok=True)
        if isinstance(error, OSError) and paths:
            raise Problem(at_fault, f"cannot be written ({error.strerror})") from None
        raise
    results = [_put_in_place(draft, path) for draft, path in zip(drafts, paths, strict=True)]
    if faults := [fault for fault in results if fault]:
        others = "".join(f". {fault.subject}: {fault.fault}" for fault in faults[1:])
        raise Problem(faults[0].subject, faults[0].fault + others, faults[0].remedy)


def free_name(pattern: Callable[[int], Path]) -> Path:
    """Return the first of the paths for 1, 2, 3 and so on at which nothing exists."""
    return next(path for path in map(pattern, itertools.count(1)) if not os.path.lexists(path))


def _require_replaceable(path: AnyPath) -> None:
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():
        raise Problem(str(path), "cannot be written, since it is a folder or a device", "Name a file")
    if _BLEND_NAME.search(str(path)) or _BLEND_NAME.search(target.name) or _holds_a_blend(target):
        raise Problem(str(path), "names a Blender file, which is never overwritten", "Name another file")


def _holds_a_blend(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return file.read(7).startswith(_BLEND_MAGIC)
    return False


def _put_in_place(draft: Path, path: AnyPath) -> Problem | None:
    target = Path(os.path.realpath(path))
    try:
        draft.replace(target)
    except OSError as error:
        with suppress(OSError):
            draft = draft.rename(free_name(lambda number: target.with_stem(f"{target.stem}-{number}")))
        fault = f"cannot be replaced ({error.strerror}), so the result is in {draft}"
        return Problem(str(path), fault, "Close the program that has it open")
    return None


def _remedy_for(error: json.JSONDecodeError) -> str:
    """Return a hint for syntax that other languages allow and JSON does not."""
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
