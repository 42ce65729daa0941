"""Makes names that Godot and every file system take as they are. The true name goes into metadata."""

import re
from collections.abc import Iterable

_FORBIDDEN = re.compile(r"""[\x00-\x1f\x7f.:@/\\"%$*?<>|,\[\]]""")
# Godot's importer acts on a node whose name ends like this, as in "Front_wheel".
_IMPORT_HINT = re.compile(
    r"[-_](?=(noimp|(conv)?col(only)?|occ(only)?|navmesh|rigid|vehicle|wheel|loop|cycle|alpha|vcol)[\d\s_]*$)",
    re.IGNORECASE,
)
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)


class SafeNames:
    """Hands out names for nodes, bones, animations or files, no two of which differ only in case."""

    def __init__(self, reserved: Iterable[str] = ()) -> None:
        self._taken = {name.casefold() for name in reserved}
        self._last_number: dict[str, int] = {}

    def new(self, wanted: str) -> str:
        name = stem = _IMPORT_HINT.sub(" ", _FORBIDDEN.sub("_", wanted)).strip() or "_"
        while name.casefold() in self._taken or _WINDOWS_DEVICE.fullmatch(name):
            self._last_number[stem] = self._last_number.get(stem, 1) + 1
            name = f"{stem} {self._last_number[stem]}"
        self._taken.add(name.casefold())
        return name
