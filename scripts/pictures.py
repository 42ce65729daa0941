"""Makes docs/pictures: python -m scripts.pictures [NAME ...]. It needs Pillow.

The screenshots come from a real Blender window under Xvfb, and what happens in each is in
tests/window/plays/guides/pictures.py. A picture of tracks is `rts run --picture` on a page's first example.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image, ImageDraw

from build import ROOT, build

from .find_blender import SETTING, find_blender

FOLDER = ROOT / "docs" / "pictures"
SHOTS = ("caravan", "battle", "drill", "skirmish", "audition", "proposals", "inspector", "compare", "strips")
PAGE_OF_TRACKS = {
    "tracks-bodies": "bodies",
    "tracks-formation": "movement",
    "tracks-rules": "rules",
    "tracks-widths": "navigation",
    "tracks-worker": "scenarios",
}
NAMES = (*SHOTS, *PAGE_OF_TRACKS)
TRACKS_SIZE = (600, 600)  # at most
WIDTH, HEIGHT = 1200, 720
TOP_ROWS = {"strips": 365}  # of the pictures that do not need the whole window
FILM_SIZE, FRAME_MILLISECONDS = (900, 540), 67  # a frame is two ticks
POINTER = ((0, 0), (0, 19), (5, 15), (8, 22), (11, 21), (8, 14), (14, 14))


def main(names: list[str]) -> None:
    if unknown := set(names) - set(NAMES):
        sys.exit(f"There is no picture {unknown.pop()}. Choose from {', '.join(NAMES)}.")
    FOLDER.mkdir(exist_ok=True)
    for name in names or NAMES:
        path = draw_tracks(name) if name in PAGE_OF_TRACKS else take_screenshot(name)
        print(f"{path}: {path.stat().st_size // 1000} kB")


def draw_tracks(name: str) -> Path:
    page = (ROOT / "docs" / f"{PAGE_OF_TRACKS[name]}.md").read_text("utf-8")
    with tempfile.TemporaryDirectory() as folder:
        example, drawn = Path(folder, "example.json"), Path(folder, "tracks.png")
        example.write_text(re.findall(r"```json\n(.*?)```", page, re.DOTALL)[0], "utf-8")
        command = [sys.executable, "-m", "rts_addon.cli", "run", str(example), "--picture", str(drawn)]
        subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.DEVNULL)
        picture = Image.open(drawn).convert("RGB")
    picture.thumbnail(TRACKS_SIZE, Image.Resampling.LANCZOS)
    picture.save(path := FOLDER / f"{name}.png", optimize=True)
    return path


def take_screenshot(name: str) -> Path:
    blender = find_blender() or sys.exit(f"No Blender 4.2 or later was found. Set {SETTING}.")
    shots = ROOT / "out" / "pictures" / name
    shots.mkdir(parents=True, exist_ok=True)
    for old in shots.glob("*.png"):
        old.unlink()
    shoot(blender, name, shots)
    encode(shots, path := FOLDER / f"{name}.webp")
    return path


def shoot(blender: str, name: str, shots: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        size = f"{WIDTH}x{HEIGHT}x24"
        xvfb = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", size, "-fbdir", folder]
        xvfb.append("-nocursor")
        window = ["--window-geometry", "0", "0", str(WIDTH), str(HEIGHT), "--enable-event-simulate"]
        play = [
            str(ROOT / "tests/window/director.py"),
            "--",
            str(build(Path(folder))),
            "guides/pictures",
            name,
        ]
        with subprocess.Popen(xvfb, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
            assert server.stdout
            variables = os.environ | {
                "DISPLAY": ":" + server.stdout.readline().strip(),
                "WAYLAND_DISPLAY": "",
                "BLENDER_USER_RESOURCES": folder,
                "TMPDIR": folder,
                "PLAY_PIXELS": f"{folder}/Xvfb_screen0",
                "PLAY_SHOTS": str(shots),
                "RTS_PREVIEW_GPU": "opengl",
            }
            try:
                command = [blender, *window, "--python-exit-code", "1", "--python", *play]
                subprocess.run(command, env=variables, cwd=ROOT, check=True, timeout=3600)
            finally:
                server.terminate()


def encode(shots: Path, path: Path) -> None:
    frames = [with_pointer(shot) for shot in sorted(shots.glob("*.png"))]
    if len(frames) == 1:
        frames[0].crop((0, 0, WIDTH, TOP_ROWS.get(path.stem, HEIGHT))).save(path, quality=72, method=6)
        return
    first, *rest = (frame.resize(FILM_SIZE, Image.Resampling.LANCZOS) for frame in frames)
    only_changes = {"kmax": 0, "method": 4}  # no key frames
    first.save(
        path, save_all=True, append_images=rest, duration=FRAME_MILLISECONDS, quality=62, **only_changes
    )


def with_pointer(shot: Path) -> Image.Image:
    """Simulated input moves no pointer, so a frame's name says where to draw it: NUMBER_X_Y."""
    picture = Image.open(shot).convert("RGB")
    if place := shot.stem.split("_")[1:]:
        x, y = map(int, place)
        ImageDraw.Draw(picture).polygon([(x + dx, HEIGHT - y + dy) for dx, dy in POINTER], "white", "black")
    return picture


if __name__ == "__main__":
    main(sys.argv[1:])
