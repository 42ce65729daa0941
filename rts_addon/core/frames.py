"""A window's frames: how many ticks each may run, and where its time goes. The game never reads either."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal, get_args

from .clock import DT, TICK_RATE

Clock = Callable[[], float]
Part = Literal["simulation", "posing", "overlay"]

# All are seconds.
LONGEST_FRAME = 0.25  # after a longer one the game slows down instead of catching up
TICKING = 0.025, 0.1  # what a frame may spend on ticks: as much as on all else, within these
SPELL = 0.5  # over which the meter averages, so that its figures can be read
KEEPING_UP = 0.9  # share of the speed that was asked for


class Governor:
    """Runs the ticks that real time asks for, and drops those for which the machine is too slow."""

    def __init__(self, clock: Clock = time.perf_counter) -> None:
        self._clock = clock
        self._owed = 0.0  # ticks
        self._ended = clock()  # the last frame's ticks
        self._rests_until = 0.0

    @property
    def lag(self) -> float:
        """The share of a tick by which the world is ahead of what should show."""
        return -self._owed

    def settle(self) -> None:
        """The world's own tick is to show."""
        self._owed = 0

    def gives_way(self) -> bool:
        """A tick cannot be split. After a long one, a user who is at work gets as long with none."""
        return self._clock() < self._rests_until

    def run(self, seconds: float, tick: Callable[[], None]) -> int:
        """`seconds` of game time have become due. Returns how many ticks it ran."""
        began, count = self._clock(), 0
        allowed = min(max(began - self._ended, TICKING[0]), TICKING[1])
        self._owed += seconds * TICK_RATE
        while self._owed > 0:
            if count and (self._clock() - began) / count * (count + 1) > allowed:  # another would not fit
                break
            tick()
            self._owed, count = self._owed - 1, count + 1
        self._owed, self._ended = min(self._owed, 0), self._clock()
        spent = self._ended - began
        self._rests_until = self._ended + min(spent, 1) * (spent > TICKING[1])
        return count


@dataclass(frozen=True)
class Reading:
    """Of a mean frame."""

    seconds: dict[str, float]  # by part, and then the "rest"
    speed: float  # game seconds in a real one


@dataclass
class _Spell:
    began: float
    noted: float  # its last frame
    spent: dict[str, float] = field(default_factory=lambda: dict.fromkeys(get_args(Part), 0.0))
    frames: int = 0
    played: float = 0.0  # game seconds
    asked: float = 0.0  # likewise


class Meter:
    def __init__(self, clock: Clock = time.perf_counter) -> None:
        self._clock = clock
        self.reading: Reading | None = None
        self._spell = _Spell(clock(), clock())
        self._spells_behind = 0

    @property
    def slowed_to(self) -> float | None:
        """The real speed, if the game has been behind for two spells. One hitch is not worth telling."""
        return self.reading.speed if self.reading and self._spells_behind >= 2 else None

    @contextmanager
    def timing(self, part: Part) -> Iterator[None]:
        began = self._clock()
        yield
        self._spell.spent[part] += self._clock() - began

    def note_frame(self, ticks: float, speed: float) -> None:
        """By how many ticks what shows has moved on since the last call, and the speed that is asked for."""
        now, spell = self._clock(), self._spell
        spell.frames, spell.played = spell.frames + 1, spell.played + ticks * DT
        spell.asked, spell.noted = spell.asked + speed * (now - spell.noted), now
        if (lasted := now - spell.began) >= SPELL:
            spent = spell.spent | {"rest": max(lasted - sum(spell.spent.values()), 0)}
            each = {part: seconds / spell.frames for part, seconds in spent.items()}
            self.reading, self._spell = Reading(each, spell.played / lasted), _Spell(now, now)
            self._spells_behind = self._spells_behind + 1 if spell.played < KEEPING_UP * spell.asked else 0

    def note_pause(self) -> None:
        """The last reading stays."""
        self._spell, self._spells_behind = _Spell(self._clock(), self._clock()), 0
