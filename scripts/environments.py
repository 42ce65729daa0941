"""Makes a virtual environment under .work/ for each dependency group in pyproject.toml, with uv."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
WORK = ROOT / ".work"

# The one Python that each bpy wheel fits. The wheel itself is in the group bpy-VERSION.
WHEELS = {"4.5": "3.11", "5.2": "3.13", "5.3": "3.13", "4.2": "3.11"}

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


def python_of(group: str) -> str:
    """The Python of a dependency group's environment, which is first made or updated if need be."""
    if not group.startswith("bpy-"):
        extra = ["-r", "pyproject.toml", "--extra", "voice"] if group.startswith("voice") else []
        return _environment(group, _own_python(), extra)
    wanted = WHEELS[group[len("bpy-") :]]
    python = _environment(group, _find_python(wanted) or wanted, [])
    _require_bpy(python)
    return python


def bpy_group(version: str | None) -> str:
    """The group of a bpy version. Without one, that of the first whose Python is on this machine."""
    return "bpy-" + (version or next((name for name in WHEELS if _find_python(WHEELS[name])), "4.5"))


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


def _environment(group: str, base_python: str, more: list[str]) -> str:
    """uv reads the group, since Pythons before 3.11 cannot read TOML. It runs when the file has changed."""
    folder = WORK / group
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    receipt, wanted = folder / "installed.txt", (ROOT / "pyproject.toml").read_bytes()
    if not python.exists():
        shutil.rmtree(folder, ignore_errors=True)
        make = [_uv(), "venv", "--quiet", "--no-project", "--python", base_python, str(folder)]
        _run(make, f"get Python {base_python}")
    if not (receipt.exists() and receipt.read_bytes() == wanted):
        print(f"Setting up {group}", flush=True)
        _run([_uv(), "pip", "install", "--python", str(python), "--group", group, *more], f"install {group}")
        receipt.write_bytes(wanted)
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
    if subprocess.call(command, cwd=ROOT):
        raise SetUpError(f"Could not {purpose}. The reason is above.")
