"""Build the extension: `python build.py` writes dist/rts_preview-VERSION.zip.

`--listing` writes the zip for Blender's extensions platform to dist/listing. The platform refuses a feature
that needs an outside program, so that zip has no voice, and asks for no permission but `files`.

The same sources give the same bytes: entries are sorted, and carry no date, owner or system of this build.
"""

import argparse
import re
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PACKAGE = ROOT / "rts_addon"
MANIFEST = ROOT / "blender_manifest.toml"
VOICE_FILES = ("ui/voice/", "bridge/playback/listener.py")
VOICE_PERMISSIONS = re.compile(rb"^(microphone|network) = .*\n", re.MULTILINE)


def contents() -> dict[str, Path]:
    """By name in the zip. Blender wants `__init__.py` beside the manifest, so the package is its root."""
    sources = *PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.gd")
    modules = {path.relative_to(PACKAGE).as_posix(): path for path in sources}
    extras = [MANIFEST, ROOT / "LICENSE", *(ROOT / "presets").rglob("*.json")]
    kept = {name: path for name, path in modules.items() if not name.startswith("cli/")}
    return kept | {path.relative_to(ROOT).as_posix(): path for path in extras}


def entries(listing: bool) -> dict[str, bytes]:
    """The zip's files by name, with Unix line ends."""
    files = {name: path.read_bytes().replace(b"\r\n", b"\n") for name, path in contents().items()}
    if listing:
        files = {name: data for name, data in files.items() if not name.startswith(VOICE_FILES)}
        files[MANIFEST.name] = VOICE_PERMISSIONS.sub(b"", files[MANIFEST.name])
    return files


def build(folder: Path = ROOT / "dist", listing: bool = False) -> Path:
    # Not tomllib, which Pythons before 3.11 lack.
    manifest = dict(re.findall(r'^(\w+) = "(.*)"', MANIFEST.read_text(encoding="utf-8"), re.MULTILINE))
    folder.mkdir(parents=True, exist_ok=True)
    target = folder / f"{manifest['id']}-{manifest['version']}.zip"
    draft = target.with_suffix(".part")
    with zipfile.ZipFile(draft, "w") as archive:
        for name, data in sorted(entries(listing).items()):
            entry = zipfile.ZipInfo(name, date_time=(1980, 1, 1, 0, 0, 0))
            entry.create_system, entry.external_attr = 3, 0o100644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED, 9)
    return draft.replace(target)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Build the extension's zip.")
    parser.add_argument("--listing", action="store_true", help="for Blender's extensions platform: no voice")
    is_listing = parser.parse_args().listing
    print(build(ROOT / "dist" / "listing", listing=True) if is_listing else build())
