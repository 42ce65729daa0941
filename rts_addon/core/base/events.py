"""Game events, such as a hit or a delivery, and the log to which the systems write them in each tick."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from operator import attrgetter
from typing import Literal, get_args

from .known_names import require_known

Kind = Literal[
    "health",
    "status",
    "death",
    "interrupted",
    "shot",
    "ability",
    "camera",
    "cut",
    "dropped",
    "delivered",
    "spent",
    "emptied",
    "placed",
    "built",
    "trained",
    "repaired",
    "researched",
    "spawn",
    "marker",
    "trigger",
    "message",
    "opened",
    "won",
    "problem",
]


@dataclass(frozen=True)
class Event:
    """One thing that happened in a tick. The meaning of `amount` and `detail` depends on its kind."""

    tick: int
    kind: Kind
    subject: str  # the id of a unit or a Job Factory, or a team
    amount: float = 0
    detail: str = ""


@dataclass(frozen=True, kw_only=True)
class LocatedProblem(Event):
    """A problem that has its cause at some place in the level, which the viewport marks."""

    position: tuple[float, float, float]
    label: str  # the cause, in a word or two


def of_kind(events: Sequence[Event], *kinds: Kind) -> list[Event]:
    """Return the events of these kinds. It runs no Python for each, as a tick of a battle has hundreds."""
    return list(compress(events, map(kinds.__contains__, map(attrgetter("kind"), events))))


class Events(list[Event]):
    """A list of events with helpers for tests, as `World.run` returns it."""

    def of(self, kind: Kind, subject: str | None = None) -> "Events":
        """Return the events of this kind, and of this subject if one is given."""
        require_known("kind", kind, get_args(Kind), "kind of event")
        return Events(event for event in self if event.kind == kind and subject in (None, event.subject))

    @property
    def total(self) -> float:
        return sum(event.amount for event in self)


class EventLog:
    """Holds the tick counter that the systems share, this tick's events, and each subject's last problem."""

    def __init__(self) -> None:
        self.tick = 0
        self.events: list[Event] = []
        self.last_problem: dict[str, Event] = {}

    def next_tick(self) -> None:
        self.tick += 1
        self.events = []

    def note(self, kind: Kind, subject: str, amount: float = 0, detail: str = "") -> None:
        """Log an event in the current tick."""
        self.events.append(Event(self.tick, kind, subject, amount, detail))

    def report_problem(self, subject: str, fault: str) -> None:
        """Log a problem event, and remember it as the subject's latest."""
        self.note("problem", subject, detail=fault)
        self.last_problem[subject] = self.events[-1]

    def report_problem_at(
        self, subject: str, fault: str, position: tuple[float, float, float], label: str
    ) -> None:
        """The same, for a problem that has a place."""
        self.events.append(
            LocatedProblem(self.tick, "problem", subject, 0, fault, position=position, label=label)
        )
        self.last_problem[subject] = self.events[-1]
