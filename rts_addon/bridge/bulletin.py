"""What a preview tells the player: damage numbers, notices, news, and each unit's complaint."""

from collections import deque

from ..core.clock import DT, to_ticks
from ..core.damage_numbers import Numbers
from ..core.events import Event
from ..core.timeline import Timeline
from ..core.world import World

KEPT = 4


class Bulletin:
    def __init__(self) -> None:
        self.numbers = Numbers()
        self.notices: deque[tuple[float, str]] = deque(maxlen=KEPT)  # game time, text
        self.news: deque[tuple[float, str]] = deque(maxlen=KEPT)  # likewise, of what has gone well
        self.complaints: dict[str, Event] = {}  # by unit: its last problem, until it has a new order

    @classmethod
    def after_seek(cls, timeline: Timeline) -> "Bulletin":
        bulletin, world = cls(), timeline.world
        for tick, events in enumerate(timeline.recent, world.tick - len(timeline.recent) + 1):
            bulletin.take_note(world, tick, events)
        return bulletin

    def take_note(self, world: World, tick: int, events: list[Event]) -> None:
        self.numbers.step(tick, events)
        for event in events:
            if event.kind == "researched":
                label = world.research(event.subject)[event.detail].label
                self.news.append((tick * DT, f"Team {event.subject} has researched {label}"))
            elif event.kind in ("built", "repaired"):
                self.news.append((tick * DT, f"{event.subject} is {event.kind}"))
            elif event.kind == "problem":
                self.notify(tick * DT, f"{event.subject}: {event.detail}", like=event.detail)
                if event.subject in world.units.row:
                    self.complaints[event.subject] = event

    def notify(self, time: float, text: str, like: str) -> None:
        """Fifty units with one problem make one notice."""
        if not any(when == time and said.endswith(like or text) for when, said in self.notices):
            self.notices.append((time, text))

    def forgive(self, timeline: Timeline) -> None:
        """A new order ends a unit's complaint."""
        since = min((event.tick for event in self.complaints.values()), default=None)
        for order in () if since is None else timeline.orders_between(since, timeline.world.tick):
            for name in self.complaints.keys() & getattr(order, "units", ()):
                if self.complaints[name].tick <= to_ticks(order.time):
                    del self.complaints[name]
