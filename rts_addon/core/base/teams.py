"""Teams: how they stand to each other, and the colours that the viewport and the pictures give them."""

import colorsys
import zlib
from collections.abc import Sequence
from typing import Literal

import numpy as np

from .arrays import Bools, Ints
from .spelling import name_key

Relation = Literal["friend", "enemy", "neutral"]

TEAM_COLOURS = {
    "blue": (0.3, 0.65, 1.0),
    "red": (1.0, 0.3, 0.25),
    "green": (0.35, 0.9, 0.35),
    "yellow": (1.0, 0.9, 0.25),
    "orange": (1.0, 0.6, 0.15),
    "purple": (0.7, 0.4, 1.0),
}


class TeamRelations:
    """Says whether two teams are friends, enemies or neither. The queries on arrays take team numbers.

    A team is a friend of itself and of those in any alliance with it, but not of their other allies. Of the
    rest, two are enemies unless one of them is neutral.
    """

    def __init__(self, alliances: Sequence[Sequence[str]] = (), neutral: Sequence[str] = ()) -> None:
        self.alliances, self.neutral = alliances, neutral
        self.number([])

    def number(self, teams: list[str]) -> None:
        """Work out the tables for these teams, whose indices are their numbers."""
        self._is_plain = not (self.alliances or self.neutral)  # then no table is needed
        pairs = [] if self._is_plain else teams or [""]  # a vacant row has the number 0
        relations = np.array([[self.between(one, other) for other in pairs] for one in pairs], str)
        self._friends, self._hostile = (np.atleast_2d(relations == each) for each in ("friend", "enemy"))

    def revise(
        self, alliances: Sequence[Sequence[str]] | None, neutral: Sequence[str] | None, teams: list[str]
    ) -> None:
        """Take in new alliances or new neutral teams. None leaves them as they are."""
        self.alliances = self.alliances if alliances is None else alliances
        self.neutral = self.neutral if neutral is None else neutral
        self.number(teams)

    def between(self, one: str, other: str) -> Relation:
        if one == other or any(one in alliance and other in alliance for alliance in self.alliances):
            return "friend"
        return "neutral" if one in self.neutral or other in self.neutral else "enemy"

    def friends(self, first: Ints | int, second: Ints | int) -> Bools:
        return np.equal(first, second) if self._is_plain else self._friends[first, second]

    def hostile(self, first: Ints | int, second: Ints | int) -> Bools:
        return np.not_equal(first, second) if self._is_plain else self._hostile[first, second]


def team_colour(team: str) -> tuple[float, float, float]:
    """Return a team's RGB colour: the one that it is named after, or else a hue hashed from its name."""
    key = name_key(team)
    hue = zlib.crc32(key.encode()) % 360 / 360
    return TEAM_COLOURS.get(key, colorsys.hsv_to_rgb(hue, 0.65, 1))
