"""Build the extension: `python build.py` writes dist/rts_preview-VERSION.zip.

The same sources give the same bytes: entries are sorted, and carry no date, owner or system of this build.
"""

import re
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PACKAGE = ROOT / "rts_addon"
MANIFEST = ROOT / "blender_manifest.toml"


def contents() -> dict[str, Path]:
    """By name in the zip. Blender wants `__init__.py` beside the manifest, so the package is its root."""
    sources = *PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.gd")
    modules = {path.relative_to(PACKAGE).as_posix(): path for path in sources}
    extras = [MANIFEST, ROOT / "LICENSE", *(ROOT / "presets").rglob("*.json")]
    kept = {name: path for name, path in modules.items() if not name.startswith("cli/")}
    return kept | {path.relative_to(ROOT).as_posix(): path for path in extras}


def build(folder: Path = ROOT / "dist") -> Path:
    # Not tomllib, which Pythons before 3.11 lack.
    manifest = dict(re.findall(r'^(\w+) = "(.*)"', MANIFEST.read_text(encoding="utf-8"), re.MULTILINE))
    folder.mkdir(parents=True, exist_ok=True)
    target = folder / f"{manifest['id']}-{manifest['version']}.zip"
    draft = target.with_suffix(".part")
    with zipfile.ZipFile(draft, "w") as archive:
        for name, path in sorted(contents().items()):
            entry = zipfile.ZipInfo(name, date_time=(1980, 1, 1, 0, 0, 0))
            entry.create_system, entry.external_attr = 3, 0o100644 << 16
            archive.writestr(entry, path.read_bytes().replace(b"\r\n", b"\n"), zipfile.ZIP_DEFLATED, 9)
    return draft.replace(target)


if __name__ == "__main__":
    print(build())
