"""A minimal PNG encoder, since neither numpy nor the standard library has one."""

import struct
import zlib

import numpy as np


def as_png(image: np.ndarray) -> bytes:
    """Encode an image of shape [rows, columns, RGB], with values from 0 to 255 and the top row first."""

    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    height, width, _ = image.shape
    rows = np.pad(np.clip(image, 0, 255).astype(np.uint8).reshape(height, -1), ((0, 0), (1, 0)))  # filter 0
    header = struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    return (
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", header)
        + chunk(b"IDAT", zlib.compress(rows.tobytes()))
        + chunk(b"IEND", b"")
    )
