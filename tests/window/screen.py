"""The virtual screen's pixels. Blender's own screenshots come out black under Xvfb."""

import os
import struct
from pathlib import Path

import numpy as np

from rts_addon.cli.png import as_png


def pixels():
    """[y, x, RGB], with y upwards as in Blender."""
    dump = Path(os.environ["PLAY_PIXELS"]).read_bytes()  # an XWD file
    header = struct.unpack(">25I", dump[:100])
    width, height, start = header[4], header[5], header[0] + 12 * header[19]
    return np.frombuffer(dump, np.uint8, width * height * 4, start).reshape(height, width, 4)[::-1, :, 2::-1]


def save(name):
    picture = pixels()
    (Path(os.environ["PLAY_SHOTS"]) / f"{name}.png").write_bytes(as_png(picture[::-1]))
    return picture


def where(picture, colour, tolerance=25):
    """[K, 2] as x and y: the pixels of about this colour."""
    return np.argwhere((np.abs(picture.astype(int) - colour) <= tolerance).all(axis=2))[:, ::-1]
