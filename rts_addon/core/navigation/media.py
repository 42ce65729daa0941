"""Queries for a batch of units that are not all in one medium: land, water or air."""

from collections.abc import Callable, Iterator, Mapping
from math import nan
from typing import Any

import numpy as np

from ..base.arrays import Bools, Floats, Ints
from ..base.geometry2d import Points
from .level_queries import Each
from .path_queries import PathQueries


class MixedQueries:
    """Splits each query by medium, asks that medium's navigator, and joins the answers.

    Its methods are those of `PathQueries`, with one query for each of its units.
    """

    def __init__(self, navigators: Mapping[int, PathQueries], medium: Ints) -> None:
        self._navigators, self._medium = navigators, medium

    def height_at(self, points: Floats, z: Each = nan) -> Floats:
        return self._ask(PathQueries.height_at, points, z)

    def clearance(self, points: Floats, reach: Each, z: Each, height: Each) -> tuple[Floats, Floats]:
        distance, away = np.zeros(len(points)), np.zeros((len(points), 2))
        for navigator, rows, values in self._split(points, reach, z, height):
            distance[rows], away[rows] = navigator.clearance(*values)
        return distance, away

    def in_sight(
        self, starts: Floats, ends: Floats, radius: Each, z: Each = nan, height: Each = 0, end_z: Each = nan
    ) -> Bools:
        return self._ask(PathQueries.in_sight, starts, ends, radius, z, height, end_z)

    def arrival_heights(self, starts: Floats, ends: Floats, radius: Each, z: Each, height: Each) -> Floats:
        return self._ask(PathQueries.arrival_heights, starts, ends, radius, z, height)

    def fits(self, points: Floats, radius: Each, z: Each, height: Each) -> Bools:
        return self._ask(PathQueries.fits, points, radius, z, height)

    def nearest_walkable(self, points: Floats, radius: Each, z: Each, height: Each) -> Floats:
        return self._ask(PathQueries.nearest_walkable, points, radius, z, height)

    def is_best_straight(
        self, starts: Points, ends: Points, radius: Floats, z: Each, height: Each, end_z: Each
    ) -> Bools:
        return self._ask(PathQueries.is_best_straight, starts, ends, radius, z, height, end_z)

    def _split(self, *values: Any) -> Iterator[tuple[PathQueries, Ints, list[Any]]]:
        for medium, navigator in self._navigators.items():
            rows = np.flatnonzero(self._medium == medium)
            yield navigator, rows, [value[rows] if np.ndim(value) else value for value in values]

    def _ask(self, query: Callable[..., Any], *values: Any) -> Any:
        parts = [(rows, query(navigator, *own)) for navigator, rows, own in self._split(*values)]
        order, answers = (np.concatenate(each) for each in zip(*parts, strict=True))
        return answers[order.argsort()]
