"""Updates the files in a project's folder, but never one that the user has edited or made.

A manifest holds the checksum of each file as it was written. A file that differs from that is the user's.
"""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

from ....core.base.file_io import read_json, whole_file
from ....core.base.problem import Problem

MANIFEST = ".rts_export.json"


class ProjectFolder:
    """A folder, and what earlier exports have written to it. Paths are relative, with slashes."""

    def __init__(self, root: Path) -> None:
        if root.exists() and not root.is_dir():
            raise Problem(str(root), "is a file", "Name a folder")
        self._root = root
        try:
            found = read_json(root / MANIFEST)
        except Problem:  # then every file that is there counts as the user's
            found = {}
        self._written: dict[str, str] = found if isinstance(found, dict) else {}

    def is_users(self, path: str, content: bytes) -> bool:
        """Whether writing this content would replace something that no export wrote."""
        file = self._root / path
        if not (file.exists() or file.is_symlink()):
            return False
        try:
            return file.is_symlink() or _checksum(file.read_bytes()) not in (
                self._written.get(path),
                _checksum(content),
            )
        except OSError:
            return True

    def left_over(self, files: Mapping[str, bytes]) -> list[str]:
        """Return what earlier exports wrote and this one does not. The user's scenes may still need it."""
        return sorted(path for path in self._written if path not in files and (self._root / path).exists())

    def write(self, files: Mapping[str, bytes]) -> None:
        """Write the files that are not the user's. One that is up to date is not touched."""
        try:
            (self._root / "units").mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise Problem(str(self._root), f"cannot be written ({error.strerror})") from None
        try:
            for path, content in files.items():
                if not self.is_users(path, content):
                    if not (self._root / path).exists() or (self._root / path).read_bytes() != content:
                        with whole_file(self._root / path) as file:
                            file.write(content)
                    self._written[path] = _checksum(content)
        finally:
            with whole_file(self._root / MANIFEST) as file:
                file.write(json.dumps(self._written, indent=1, sort_keys=True).encode())


def _checksum(content: bytes) -> str:
    """Line endings do not count, since version control changes them on Windows."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()
