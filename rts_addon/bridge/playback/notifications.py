"""What a preview tells the player: damage numbers, notices, news, and each unit's complaint."""

from collections import Counter, deque
from itertools import compress, repeat
from operator import attrgetter

import numpy as np

from ...core.base.arrays import Ints
from ...core.base.clock import DT, to_ticks
from ...core.base.events import Event, of_kind
from ...core.state.units import Units
from ...core.timeline import Timeline
from ...core.view.damage_numbers import Numbers
from ...core.world import World

KEPT = 4
READING = 2.0  # seconds of game time for which no unit's problem pushes a notice away

_subject, _detail, _tick = map(attrgetter, ("subject", "detail", "tick"))


class Notifications:
    """A tick may have thousands of events, so none of this loops over them in Python."""

    def __init__(self) -> None:
        self.numbers = Numbers()
        self.notices: deque[tuple[float, str]] = deque(maxlen=KEPT)  # game time, text
        self.news: deque[tuple[float, str]] = deque(maxlen=KEPT)  # likewise, of what has gone well
        self.complaints: dict[str, Event] = {}  # by unit: its last problem, until it has a new order
        self.faults: deque[str] = deque(maxlen=KEPT)  # those of the complaints that have had a notice
        self._table: tuple[Ints, Ints, np.ndarray] | None = None
        self._forgiven = 0  # the tick up to which orders have been gone through

    @classmethod
    def after_seek(cls, timeline: Timeline) -> "Notifications":
        notifications, world = cls(), timeline.world
        for tick, events in enumerate(timeline.recent, world.tick - len(timeline.recent) + 1):
            notifications.take_note(world, tick, events)
        return notifications

    def take_note(self, world: World, tick: int, events: list[Event]) -> None:
        self.numbers.step(tick, events)
        told = of_kind(events, "researched", "built", "repaired", "problem")
        for event in of_kind(told, "researched", "built", "repaired")[-KEPT:]:
            if event.kind == "researched":
                label = world.research(event.subject)[event.detail].label
                self.news.append((tick * DT, f"Team {event.subject} has researched {label}"))
            else:
                self.news.append((tick * DT, f"{event.subject} is {event.kind}"))
        if problems := of_kind(told, "problem"):
            self._complain(world.units, tick * DT, problems)

    def notify(self, time: float, text: str, like: str) -> None:
        """It takes the place of an earlier one that ends in the same words."""
        others = [notice for notice in self.notices if not notice[1].endswith(like or text)]
        self.notices = deque([*others, (time, text)], KEPT)

    def complaints_by_row(self, units: Units) -> tuple[Ints, Ints, np.ndarray]:
        """Their rows, ticks and words."""
        if not self._table:
            events = self.complaints.values()
            self._table = (
                np.fromiter(map(units.row.__getitem__, self.complaints), int),
                np.fromiter(map(_tick, events), int),
                np.array(list(map(_detail, events)), object),
            )
        return self._table

    def forgive(self, timeline: Timeline) -> None:
        """A new order ends a unit's complaint."""
        since, self._forgiven = self._forgiven, timeline.world.tick
        for order in timeline.orders_between(since, self._forgiven) if self.complaints else ():
            events = list(filter(None, map(self.complaints.get, getattr(order, "units", ()))))
            earlier = compress(map(_subject, events), map(to_ticks(order.time).__ge__, map(_tick, events)))
            if list(map(self.complaints.pop, earlier, repeat(None))):
                self._table = None

    def _complain(self, units: Units, time: float, problems: list[Event]) -> None:
        """Fifty units with one problem make one notice, and the commonest problems come first."""
        of_units = list(compress(problems, map(units.row.__contains__, map(_subject, problems))))
        self.complaints.update(zip(map(_subject, of_units), of_units, strict=True))
        self._table = None
        faults = list(map(_detail, problems))
        for fault, count in Counter(faults).most_common()[:KEPT]:
            unread = [text for when, text in self.notices if time - when < READING]
            if len(unread) < KEPT and not any(text.endswith(fault) for text in unread):
                others = f" and {count - 1:,} more" if count > 1 else ""
                self.notify(time, f"{problems[faults.index(fault)].subject}{others}: {fault}", like=fault)
                self.faults = deque([*(other for other in self.faults if other != fault), fault], KEPT)
