"""Virtual environments under .work/, made with uv."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

WORK = Path(__file__).resolve().parents[1] / ".work"

# Each bpy wheel fits one Python. The 4.2 wheel does not pin the numpy that Blender 4.2 ships.
WHEELS = {
    "4.5": ("3.11", ["bpy==4.5.18"]),
    "5.2": ("3.13", ["bpy==5.2.3"]),
    "4.2": ("3.11", ["bpy==4.2.23", "numpy==1.24.3"]),
}
LINTERS = ["ruff==0.17.8", "mypy==2.5.0", "fake-bpy-module==20261026", "numpy==2.4.6", "types-tqdm"]

# What the wheel takes from the system: library -> Debian's package, and Fedora's.
LIBRARIES = {
    "libX11": ("libx11-6", "libX11"),
    "libXext": ("libxext6", "libXext"),
    "libXfixes": ("libxfixes3", "libXfixes"),
    "libXi": ("libxi6", "libXi"),
    "libXrender": ("libxrender1", "libXrender"),
    "libXxf86vm": ("libxxf86vm1", "libXxf86vm"),
    "libXt": ("libxt6", "libXt"),
    "libGL": ("libgl1", "mesa-libGL"),
    "libGLX": ("libglx0", "libglvnd-glx"),
    "libOpenGL": ("libopengl0", "libglvnd-opengl"),
    "libEGL": ("libegl1", "mesa-libEGL"),
    "libSM": ("libsm6", "libSM"),
    "libICE": ("libice6", "libICE"),
    "libxkbcommon": ("libxkbcommon0", "libxkbcommon"),
    "libgomp": ("libgomp1", "libgomp"),
}


class SetUpError(Exception):
    """Says what is missing, and how to get it."""


def without_bpy() -> str:
    return _environment("core", _own_python(), ["numpy", "pytest", "scipy", "hatchling", "jsonschema"])


def with_voice() -> str:
    """With the package's `voice` extra, as pyproject.toml has it."""
    project = (WORK.parent / "pyproject.toml").read_text(encoding="utf-8")
    (extra,) = re.findall(r"^voice = (.*)", project, re.MULTILINE)  # Pythons before 3.11 lack tomllib
    return _environment("voice", _own_python(), [*json.loads(extra), "pytest"])


def for_linting() -> str:
    """Apart from the others, since the stubs would shadow the real bpy."""
    return _environment("lint", _own_python(), LINTERS)


def with_bpy(version: str | None) -> str:
    """Without a version, the first whose Python is on this machine."""
    version = version or next((name for name, wheel in WHEELS.items() if _find_python(wheel[0])), "4.5")
    wanted, packages = WHEELS[version]
    python = _environment(f"bpy-{version}", _find_python(wanted) or wanted, [*packages, "pytest", "tqdm"])
    _require_bpy(python)
    return python


def advice_for(missing: list[str]) -> str:
    known = [LIBRARIES[stem] for name in missing if (stem := name.split(".so")[0]) in LIBRARIES]
    lines = [f"The bpy wheel needs system libraries that are missing: {', '.join(missing)}."]
    if known:
        debian, fedora = (" ".join(packages) for packages in zip(*known))  # noqa: B905
        lines += [f"  Debian, Ubuntu: sudo apt-get install {debian}", f"  Fedora: sudo dnf install {fedora}"]
    return "\n".join(lines)


def missing_libraries(binary: Path) -> list[str]:
    if not shutil.which("ldd"):
        return []
    listing = subprocess.run(["ldd", str(binary)], capture_output=True, text=True).stdout
    return sorted(set(re.findall(r"(\S+) => not found", listing)))


def _require_bpy(python: str) -> None:
    attempt = subprocess.run([python, "-c", "import bpy"], capture_output=True, text=True)
    if attempt.returncode:
        # Python names only the first missing library, and the user wants them all in one line.
        binaries = Path(python).parents[1].glob("lib/*/site-packages/bpy/__init__.so")
        missing = [name for binary in binaries for name in missing_libraries(binary)]
        raise SetUpError(advice_for(missing) if missing else f"bpy does not start:\n{attempt.stderr}")


def _environment(name: str, base_python: str, packages: list[str]) -> str:
    folder = WORK / name
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    receipt, wanted = folder / "installed.txt", " ".join(packages)
    if not (python.exists() and receipt.exists() and receipt.read_text() == wanted):
        print(f"Setting up {wanted}", flush=True)
        shutil.rmtree(folder, ignore_errors=True)
        _run(
            [_uv(), "venv", "--quiet", "--no-project", "--python", base_python, str(folder)],
            f"get Python {base_python}",
        )
        _run([_uv(), "pip", "install", "--python", str(python), *packages], f"install {wanted}")
        receipt.write_text(wanted)
    return str(python)


def _own_python() -> str:
    return sys.executable if sys.version_info[:2] >= (3, 11) else _find_python("3.11") or "3.11"


def _find_python(version: str) -> str | None:
    """On PATH or under pyenv. If there is none, uv downloads one."""
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    under_pyenv = map(str, sorted(pyenv.glob(f"versions/{version}.*/bin/python")))
    for python in filter(None, (sys.executable, shutil.which(f"python{version}"), *under_pyenv)):
        if subprocess.run([python, "-V"], capture_output=True, text=True).stdout.startswith(
            f"Python {version}."
        ):
            return python
    return None


def _uv() -> str:
    folder = WORK / "uv"

    def installed() -> str | None:
        return shutil.which("uv", path=os.pathsep.join(str(folder / name) for name in ("bin", "Scripts")))

    if not installed():
        _run(
            [sys.executable, "-m", "pip", "install", "--quiet", "--upgrade", "--target", str(folder), "uv"],
            "install uv",
        )
    return installed() or "uv"


def _run(command: list[str], purpose: str) -> None:
    if subprocess.call(command):
        raise SetUpError(f"Could not {purpose}. The reason is above.")
