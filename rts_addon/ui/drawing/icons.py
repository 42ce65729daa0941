"""Vector icons for buttons and status badges. Each is a list of polylines, of complex points round 0."""

from functools import partial
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from ...core.base.arrays import Floats
from ...core.base.geometry2d import to_pairs
from ...core.scenario.rules.effects import EFFECT_KINDS
from . import display_lists, primitives, sprite_atlas
from .screen_quads import ScreenQuads

Strokes = list[list[complex]]

SUBPIXELS = 4  # an icon has a sprite for each of this many places within a pixel, each way


def _arc(
    centre: complex, radius: float, start: float = 0, end: float = 360, height: float = 1
) -> list[complex]:
    angles = np.radians(np.linspace(start, end, 19))
    return list(centre + radius * (np.cos(angles) + 1j * height * np.sin(angles)))


def _star(points: int, inner: float) -> list[complex]:
    return [(inner if n % 2 else 1) * 1j * np.exp(1j * np.pi * n / points) for n in range(2 * points + 1)]


def _transformed(strokes: Strokes, by: complex, to: complex = 0) -> Strokes:
    return [[to + by * point for point in stroke] for stroke in strokes]


def _dots(*centres: complex) -> Strokes:
    return [_arc(centre, 0.1) for centre in centres]


_SWORD: Strokes = [
    [-0.55 - 0.15j, 0.95 - 0.15j, 1.25, 0.95 + 0.15j, -0.55 + 0.15j],
    [-0.55 - 0.45j, -0.55 + 0.45j],
    [-0.55, -1.15],
]
_THIN_SWORD: Strokes = [[-1.2, 1.25], [-0.6 - 0.32j, -0.6 + 0.32j]]
_DIAGONAL = 0.707 + 0.707j
_ARROW: Strokes = [[-0.9, 0.9], [0.45 + 0.38j, 0.9, 0.45 - 0.38j]]
_QUARTER = [0.3 + 0.3j, 0.3 + 0.85j, -0.3 + 0.85j, -0.3 + 0.3j]
_CROSS = [[1j**turn * point for turn in range(4) for point in _QUARTER] + _QUARTER[:1]]
_BRANCH = [[0j, 1j], [-0.25 + 0.85j, 0.55j, 0.25 + 0.85j]]
_EYE = [_arc(-0.6j, 1.25, 29, 151), _arc(0.6j, 1.25, 209, 331), _arc(0, 0.3)]
_LASHES = [
    list(1j + np.exp(1j * np.radians(angle)) * np.array([1.25, 1.65])) for angle in (235, 258, 282, 305)
]
_STROKES: dict[str, Strokes] = {
    "select": [
        [
            -0.5 + 0.95j,
            -0.5 - 0.6j,
            -0.12 - 0.25j,
            0.17 - 0.92j,
            0.45 - 0.8j,
            0.17 - 0.15j,
            0.68 - 0.15j,
            -0.5 + 0.95j,
        ]
    ],
    "attack_move": _transformed(_SWORD, _DIAGONAL),
    "patrol": [*_transformed(_ARROW, 1, 0.45j), *_transformed(_ARROW, -1, -0.45j)],
    "halt": [[0.95 * np.exp(1j * np.pi * (n + 0.5) / 4) for n in range(9)], [-0.45, 0.45]],
    "resume": [
        [*_arc(-0.45, 0.45, 180, 0), *_arc(0.45, 0.45, 180, 360), 0.9 + 0.7j],
        [0.55 + 0.3j, 0.9 + 0.7j, 1.25 + 0.3j],
    ],
    "aggressive": [*_transformed(_THIN_SWORD, _DIAGONAL), *_transformed(_THIN_SWORD, 1j * _DIAGONAL)],
    "defensive": [
        [0.95j, -0.75 + 0.7j, -0.7 - 0.1j, -0.45 - 0.6j, -0.98j, 0.45 - 0.6j, 0.7 - 0.1j, 0.75 + 0.7j, 0.95j]
    ],
    "hold": [[-0.45 - 0.9j, -0.45 + 0.95j, 0.85 + 0.5j, -0.45 + 0.05j], [-0.85 - 0.9j, -0.9j]],
    "passive": [_arc(0, 0.9), [0.9j, -0.9j], [-0.64 - 0.64j, 0, 0.64 - 0.64j]],
    "square": _dots(*(0.7 * complex(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1))),
    "line": _dots(-1.2, -0.6, 0, 0.6, 1.2),
    "column": _dots(*(complex(x, y) for x in (-0.3, 0.3) for y in (-0.7, 0, 0.7))),
    "wedge": _dots(0.7j, -0.4, 0.4, -0.8 - 0.7j, -0.7j, 0.8 - 0.7j),
    "circle": _dots(*(0.8 * np.exp(1j * np.pi * n / 4) for n in range(8))),
    "damage": [_star(8, 0.5)],
    "heal": _CROSS,
    "heal_area": [*_transformed(_CROSS, 0.7, 0.35j), _arc(-0.55j, 1.15, 125, 415, 0.36)],
    "stun": [_star(5, 0.42)],
    "slow": [stroke for turn in range(6) for stroke in _transformed(_BRANCH, np.exp(1j * np.pi * turn / 3))],
    "damage_over_time": [[1j, *_arc(-0.3j, 0.62, 150, 390), 1j]],
    "teleport": [[0.35 + 1j, -0.6 - 0.15j, -0.05 - 0.15j, -0.35 - 1j, 0.6 + 0.2j, 0.05 + 0.2j, 0.35 + 1j]],
    "switch_camera": _EYE,
    "switch_back": [
        [-0.85 + 0.45j, *_arc(0.25 - 0.15j, 0.6, 90, -90), -0.4 - 0.75j],
        [-0.4 + 0.9j, -0.85 + 0.45j, -0.4],
    ],
    "problem": [[0.8j, -0.2j], [-0.5j, -0.85j]],
    "awake": _EYE,
    "rest": [_arc(1j, 1.25, 215, 325), *_LASHES],
    "add": [[-0.8, 0.8], [-0.8j, 0.8j]],
    "building": [
        [-0.75 + 0.1j, -0.75 - 0.85j, 0.75 - 0.85j, 0.75 + 0.1j],
        [-1 - 0.1j, 0.9j, 1 - 0.1j],
        [-0.22 - 0.85j, -0.22 - 0.2j, 0.22 - 0.2j, 0.22 - 0.85j],
    ],
    "research": [
        [-0.25 + 0.9j, -0.25 + 0.2j, -0.8 - 0.85j, 0.8 - 0.85j, 0.25 + 0.2j, 0.25 + 0.9j, -0.25 + 0.9j]
    ],
    "alike": [_arc(centre, 0.4) for centre in (0.5j, -0.58 - 0.45j, 0.58 - 0.45j)],
    "deselect": [_arc(0, 0.85), [-0.6 - 0.6j, 0.6 + 0.6j]],
    "follow": [*_transformed(_ARROW, 0.75, -0.5), _arc(0.85, 0.35)],
    "play": [[0.85, -0.6 + 0.8j, -0.6 - 0.8j, 0.85]],
    "pause": [[x - 0.8j, x + 0.8j] for x in (-0.35, 0.35)],
    "listen": [
        [*_arc(0.65j, 0.33, 0, 180), *_arc(0, 0.33, 180, 360), 0.33 + 0.65j],
        _arc(0, 0.68, 180, 360),
        [-0.68j, -1.05j],
    ],
}


def _as_segments(strokes: Strokes) -> Floats:
    ends = np.array([pair for stroke in strokes for pair in pairwise(stroke)], complex)
    return to_pairs(ends)


SEGMENTS = {name: _as_segments(strokes) for name, strokes in _STROKES.items()}  # [S, 2, 2]
TINTS: dict[str, primitives.Colour] = {
    # Of two kinds that share an icon, the first gives it its tint.
    **{kind.icon: (*kind.tint, 1) for kind in reversed(EFFECT_KINDS.values())},
    "heal_area": (*EFFECT_KINDS["heal"].tint, 1),
    "problem": primitives.WARNING,
}


def draw(name: str, centres: ArrayLike, radius: float, colour: primitives.Colour, width: float) -> None:
    """Draw one icon at each of the pixels [N, 2]."""
    for centre in np.reshape(centres, (-1, 2)).tolist():
        (x, across), (y, up) = (divmod(round(SUBPIXELS * axis), SUBPIXELS) for axis in centre)
        key = name, radius, width, (across / SUBPIXELS, up / SUBPIXELS)
        sprite = sprite_atlas.sprite(key, partial(_icon_sprite, *key))
        display_lists.submit(ScreenQuads.sprite(sprite, x, y, colour))


def _icon_sprite(
    name: str, radius: float, width: float, offset: tuple[float, float]
) -> tuple[sprite_atlas.Bounds, sprite_atlas.Painter]:
    segments = radius * SEGMENTS[name] + offset
    reach = int(np.abs(segments).max() + width) + 2

    def paint(x: int, y: int) -> None:
        primitives.lines(np.add(segments, (x, y)), sprite_atlas.FILL, width)

    return (-reach, -reach, reach, reach), paint
