"""What a game tells the player: damage numbers, notices, news, and each unit's last problem.

A tick of a battle has thousands of events, and a frame may draw thousands of units' problems. So events are
filtered by `of_kind` before any loop, and the units' problems are kept in arrays.
"""

from collections import Counter, deque

import numpy as np

from ...core.base.arrays import Ints
from ...core.base.clock import DT, to_ticks
from ...core.base.events import Event, Kind, LocatedProblem, of_kind
from ...core.base.known_names import label_of
from ...core.scenario.orders import units_of
from ...core.state.units import Units
from ...core.timeline import Timeline
from ...core.view.damage_numbers import Numbers
from ...core.world import World

KEPT = 4  # notices, and as many items of news
READING = 2.0  # seconds of game time for which no unit's problem pushes a notice away
_GOOD_NEWS: tuple[Kind, ...] = "researched", "built", "repaired", "opened"
_PROBLEM = np.dtype([("is_set", bool), ("serial", int), ("tick", int), ("text", object)])


class Notifications:
    """Turns a game's events into the messages that the HUD and the unit labels draw."""

    def __init__(self, units: Units) -> None:
        self.numbers = Numbers()
        self.notices: deque[tuple[float, str]] = deque(maxlen=KEPT)  # game time, text
        self.news: deque[tuple[float, str]] = deque(maxlen=KEPT)  # likewise, of what has gone well
        self.announced_problems: deque[str] = deque(maxlen=KEPT)  # the texts that last had a notice
        self.located: dict[object, LocatedProblem] = {}  # the latest problems that have a place, by that
        self._units = units
        self._problems = np.zeros(0, _PROBLEM)  # by row: each unit's last problem, until it has a new order
        self._orders_seen = 0  # the tick up to which `clear_ordered` has gone through the orders

    @classmethod
    def after_seek(cls, timeline: Timeline) -> "Notifications":
        """Rebuild them from the events of the last ticks, which the timeline keeps."""
        world = timeline.world
        notifications = cls(world.units)
        for tick, events in enumerate(timeline.recent, world.tick - len(timeline.recent) + 1):
            notifications.add_events(world, tick, events)
        return notifications

    def add_events(self, world: World, tick: int, events: list[Event]) -> None:
        self.numbers.step(tick, events)
        notable = of_kind(events, *_GOOD_NEWS, "problem")
        for event in of_kind(notable, *_GOOD_NEWS)[-KEPT:]:
            self.news.append((tick * DT, _news_text(world, event)))
        if problems := of_kind(notable, "problem"):
            self._store_problems(world.units, problems)
            self._announce_problems(tick * DT, problems)
            placed = {each.position: each for each in problems if isinstance(each, LocatedProblem)}
            earlier = [entry for entry in self.located.items() if entry[0] not in placed]
            self.located = dict([*earlier, *placed.items()][-KEPT:])

    def notify(self, time: float, text: str, like: str) -> None:
        """Add a notice. It replaces an earlier one that ends in `like`, or else in the same text."""
        others = [notice for notice in self.notices if not notice[1].endswith(like or text)]
        self.notices = deque([*others, (time, text)], KEPT)

    def unit_problems(self) -> tuple[Ints, Ints, np.ndarray]:
        """Return the rows of the units that have a problem, and the ticks and texts of those."""
        rows = np.flatnonzero(self._problems["is_set"])
        rows = rows[self._problems["serial"][rows] == self._units.serial[rows]]  # rows change hands
        return rows, self._problems["tick"][rows], self._problems["text"][rows]

    def clear_ordered(self, timeline: Timeline) -> None:
        """Drop the problems of the units that have had an order since."""
        world = timeline.world
        since, self._orders_seen = self._orders_seen, world.tick
        if not self._problems["is_set"].any():
            return
        for order in timeline.orders_between(since, world.tick):
            if ids := units_of(order):
                rows = world.units.rows(ids)
                rows = rows[rows < len(self._problems)]
                self._problems["is_set"][rows[self._problems["tick"][rows] <= to_ticks(order.time)]] = False

    def _store_problems(self, units: Units, problems: list[Event]) -> None:
        of_units = [event for event in problems if event.subject in units.row]  # a team has problems too
        rows = [units.row[event.subject] for event in of_units]
        if spare := len(units) - len(self._problems):
            self._problems = np.concatenate([self._problems, np.zeros(spare, _PROBLEM)])
        self._problems["is_set"][rows], self._problems["serial"][rows] = True, units.serial[rows]
        self._problems["tick"][rows] = [event.tick for event in of_units]
        self._problems["text"][rows] = [event.detail for event in of_units]

    def _announce_problems(self, time: float, problems: list[Event]) -> None:
        """Fifty units with one problem make one notice, and the commonest problems come first."""
        texts = [event.detail for event in problems]
        for text, count in Counter(texts).most_common(KEPT):
            unread = [notice for when, notice in self.notices if time - when < READING]
            if len(unread) >= KEPT or any(notice.endswith(text) for notice in unread):
                continue
            first = problems[texts.index(text)].subject
            others = f" and {count - 1:,} more" if count > 1 else ""
            self.notify(time, f"{first}{others}: {text}", like=text)
            if text in self.announced_problems:
                self.announced_problems.remove(text)
            self.announced_problems.append(text)


def _news_text(world: World, event: Event) -> str:
    if event.kind == "researched":
        topic = world.research(event.subject).get(event.detail)  # an edit may have removed it since
        return f"Team {event.subject} has researched {label_of(event.detail, topic)}"
    return f"{event.subject} is {'open' if event.kind == 'opened' else event.kind}"
