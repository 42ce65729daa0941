"""Draws the units' tracks over the map, as a PNG or as an SVG that also has the names."""

import base64
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any, BinaryIO
from xml.sax.saxutils import escape

import numpy as np

from ..core import Obstacle, Problem, World
from ..core.base.arrays import Floats
from ..core.base.events import of_kind
from ..core.base.geometry2d import Points, cut, to_pairs
from ..core.base.teams import team_colour
from ..core.building_reports import BuildingReport
from ..core.navigation.geometry.outline import Outline
from .png import as_png
from .tracks import TrackRecorder, Tracks

SIDE = 900  # pixels, of the longer side
MAX_POINTS = 400_000  # of all tracks together
MAX_NAMES = 60
MARGIN = 0.12
DASH = 4  # pixels
GROUND, BLOCKED, FACTORY = (232, 236, 220), (104, 108, 112), (196, 150, 40)
WATER = (170, 205, 230)

_NOT_XML = re.compile("[\x00-\x1f\ufffe\uffff]")


@contextmanager
def record_picture(world: World, ticks: int, path: str, file: BinaryIO) -> Iterator[Callable[[], None]]:
    """Yield a function that samples the positions after a tick, and write the picture on leaving."""

    def record() -> None:
        if world.tick % tracks.every == 0 or world.tick == ticks or of_kind(world.events, "won"):
            tracks.sample()

    if (suffix := Path(path).suffix.lower()) not in (".png", ".svg"):
        raise Problem(path, "is neither a .png nor an .svg", "End the picture's name in one of those")
    tracks = TrackRecorder(world, max(3, ticks * len(world.units) // MAX_POINTS), MAX_POINTS)
    yield record
    sheet = _MapPicture(world, tracks.finish())
    file.write(sheet.as_png() if suffix == ".png" else sheet.as_svg())


class _MapPicture:
    """A top view of the ground as it is at the end, framed round all units, tracks and sites.

    It shows the highest floor. A track that runs under it is dashed.
    """

    def __init__(self, world: World, tracks: Tracks) -> None:
        self._world, self._tracks = world, tracks
        top = world.height_at(to_pairs(tracks.points))
        self._is_under = top - tracks.z > tracks.height[tracks.unit] / 2
        buildings = world.buildings.values()
        sites = [*world.sites.factories.values(), *world.sites.stores.values()]
        sites = [site for site in sites if site.id not in world.units.row]
        self._buildings = [(each, Outline(Obstacle((0, 0), outlines=each.outlines))) for each in buildings]
        corners = [outline.edges()[0] for _, outline in self._buildings]
        everything = np.concatenate(
            [tracks.points, [site.centre for site in sites], *corners, [] if tracks.ids else [0]]
        )
        low, high = (complex(*corner(to_pairs(everything), axis=0)) for corner in (np.min, np.max))
        margin = (1 + 1j) * (MARGIN * abs(high - low) + 6 * tracks.radius.max(initial=0.5))
        self._corner, size = complex((low - margin).real, (high + margin).imag), high - low + 2 * margin
        self._scale = SIDE / max(size.real, size.imag)
        self._width, self._height = round(size.real * self._scale), round(size.imag * self._scale)
        self._points = self._pixels(tracks.points)
        self._colours = 215 * np.reshape([team_colour(team) for team in tracks.teams], (-1, 3))  # [N, RGB]
        self._sites = [
            (site, np.multiply(team_colour(team), 150) if (team := getattr(site, "team", None)) else FACTORY)
            for site in sites
        ]

    def as_png(self) -> bytes:
        image, tracks = self._ground(), self._tracks
        steps = np.flatnonzero(np.diff(tracks.unit) == 0)
        start, end = self._points[steps], self._points[steps + 1]
        lengths = np.abs(end - start)
        segment, points, _ = cut(start, end, (2 * lengths).astype(int) + 1)
        along = (lengths.cumsum() - lengths)[segment] + np.abs(points - start[segment])
        is_drawn = ~self._is_under[steps[segment] + 1] | (along % (2 * DASH) < DASH)
        segment, points = segment[is_drawn], points[is_drawn]
        image[points.imag.astype(int), points.real.astype(int)] = self._colours[tracks.unit[steps[segment]]]
        for unit, last in enumerate(self._points[tracks.ends - 1]):
            self._disc(image, last, tracks.radius[unit], self._colours[unit], tracks.alive[unit])
        return as_png(image)

    def as_svg(self) -> bytes:
        tracks, ground = self._tracks, base64.b64encode(as_png(self._ground())).decode()
        size = f'width="{self._width}" height="{self._height}"'
        lines = [f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="11">']
        lines.append(f'<image {size} href="data:image/png;base64,{ground}"/>')
        for unit, (first, end) in enumerate(pairwise([0, *tracks.ends.tolist()])):
            colour = "#{:02x}{:02x}{:02x}".format(*self._colours[unit].astype(int))
            last, radius = self._points[end - 1], max(tracks.radius[unit] * self._scale, 1.5)
            lines.append(
                f'<g stroke="{colour}" fill="none"><title>{_xml_text(tracks.ids[unit])}</title>'
                f'{"".join(self._polylines(slice(first, end)))}<circle cx="{last.real:.1f}" '
                f'cy="{last.imag:.1f}" r="{radius:.1f}" '
                f'fill="{colour if tracks.alive[unit] else "none"}"/></g>'
            )
        labels = [(self._pixels(site.centre), site.id) for site, _ in self._sites]
        labels += [(self._pixels(complex(*each.position[:2])), each.id) for each, _ in self._buildings]
        for group in (labels, list(zip(self._points[tracks.ends - 1], tracks.ids, strict=True))):
            for point, name in group if len(group) <= MAX_NAMES else ():
                lines.append(
                    f'<text x="{point.real + 6:.0f}" y="{point.imag - 6:.0f}">{_xml_text(name)}</text>'
                )
        return "\n".join([*lines, "</svg>\n"]).encode()

    def _polylines(self, span: slice) -> Iterator[str]:
        """Yield a unit's track as SVG, in stretches that are all in the open or all under a floor."""
        track, is_under = self._points[span], self._is_under[span]
        for first, last in pairwise([0, *(np.flatnonzero(np.diff(is_under)) + 1), len(track)]):
            stretch = track[max(first - 1, 0) : last]
            moved = stretch[np.append(True, np.diff(stretch) != 0)].tolist()
            points = " ".join(f"{point.real:.1f},{point.imag:.1f}" for point in moved)
            dashes = f' stroke-dasharray="{DASH}"' if is_under[first] else ""
            yield f'<polyline points="{points}" opacity="0.6"{dashes}/>'

    def _pixels(self, points: Points | complex) -> Points:
        return np.conj(points - self._corner) * self._scale

    def _ground(self) -> Floats:
        """Render the walkable and blocked ground with hill shading, and the sites on it."""
        rows, columns = np.mgrid[: self._height, : self._width]
        points = to_pairs((columns - 1j * rows).ravel() / self._scale + self._corner)
        heights = self._world.height_at(points).reshape(rows.shape)
        light = np.clip(1 + 0.35 * self._scale * sum(np.gradient(heights)), 0.6, 1.08)
        free = self._world.ground.fits(points, 0, heights.ravel()).reshape(*rows.shape, 1)
        image = np.where(free, GROUND, BLOCKED) * light[..., None]
        image[self._world.ground.is_water(points).reshape(rows.shape)] = WATER
        for site, colour in self._sites:
            self._disc(image, self._pixels(site.centre), site.radius, colour, getattr(site, "present", True))
        for building, outline in self._buildings:
            self._footprint(image, building, outline)
        return image

    def _footprint(self, image: Floats, building: BuildingReport, outline: Outline) -> None:
        """Fill a building's footprint in its team's colour: pale while it rises, and hollow for rubble."""
        corners = to_pairs(self._pixels(outline.edges()[0])).astype(int)
        (left, top), (right, bottom) = corners.min(axis=0).clip(0), corners.max(axis=0) + 2
        patch = image[top:bottom, left:right]
        rows, columns = np.mgrid[top : top + patch.shape[0], left : left + patch.shape[1]]
        points = (columns - 1j * rows).ravel() / self._scale + self._corner
        depth = -self._scale * outline.nearest(points)[1].reshape(rows.shape)
        colour = np.multiply(team_colour(building.team), 150)
        if building.state != "fallen":
            patch[depth >= 0] = colour if building.state == "standing" else (colour + GROUND) / 2
        patch[(depth >= 0) & (depth < 2)] = colour

    def _disc(
        self, image: Floats, centre: Points | complex, radius: float, colour: Any, filled: bool
    ) -> None:
        """Draw a disc, or a ring for what is dead or emptied."""
        middle, radius = complex(centre), max(radius * self._scale, 2.0)
        top, left = (max(int(value - radius), 0) for value in (middle.imag, middle.real))
        patch = image[top : int(middle.imag + radius) + 2, left : int(middle.real + radius) + 2]
        rows, columns = np.ogrid[top : top + patch.shape[0], left : left + patch.shape[1]]
        distance = np.abs(columns + 1j * rows - middle)
        patch[(distance <= radius) & (filled | (distance > radius - 1.5))] = colour


def _xml_text(name: str) -> str:
    return escape(_NOT_XML.sub("\ufffd", name))
