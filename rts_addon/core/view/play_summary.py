"""A whole play in brief, for comparing it with another: where its units went, and a few figures."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Floats
from ..base.clock import DT, to_ticks
from ..base.events import of_kind
from ..scenario.scenario import Scenario
from ..state.activity import Activity
from ..world import World

SAMPLE_TICKS = 6  # between two points of a track, or more in a long play
MOST_SAMPLES = 1500
MOST_TRACKS = 300  # of the units at the start, evenly chosen, and as many again of those that come later
ARRIVAL = "Time to Arrive"


@dataclass(frozen=True, eq=False)
class PlaySummary:
    """The tracks and figures of one play. K units are tracked, at T moments."""

    times: Floats  # [T]
    tracks: Floats  # [T, K, 3]; NaN while a unit is not alive
    sizes: Floats  # [K, 2]: radius and height
    teams: list[str]  # [K]
    figures: dict[str, str]  # by label, ready to show

    def positions_at(self, time: float) -> Floats:
        """[K, 3]: where the units were, interpolated. After the end they stay where they were then."""
        place = float(np.interp(time, self.times, np.arange(len(self.times))))
        before, after = self.tracks[int(place)], self.tracks[int(np.ceil(place))]
        return np.asarray(before + (after - before) * (place % 1))


def summarize_play(
    scenario: Scenario, on_progress: Callable[[float], None] = lambda _share: None
) -> PlaySummary:
    """Play a scenario to its end, and return its summary."""
    world, length = World(scenario), to_ticks(scenario.duration)
    tally, tracker = _Tally(world), _Tracker(world)
    spacing = max(SAMPLE_TICKS, -(-length // MOST_SAMPLES))
    while world.tick < length:
        world.step()
        tally.step()
        if world.tick % spacing == 0 or world.tick == length:
            tracker.sample()
            on_progress(world.tick / length)
    return tracker.summary(tally.figures())


def side_by_side(one: PlaySummary, other: PlaySummary) -> list[tuple[str, str, str]]:
    """Return each figure's label, with its value in both plays."""
    labels = sorted(
        one.figures | other.figures, key=lambda label: (label != ARRIVAL, label.endswith("Losses"), label)
    )
    return [(label, _figure(one, label), _figure(other, label)) for label in labels]


def _figure(summary: PlaySummary, label: str) -> str:
    return summary.figures.get(label, "-" if label == ARRIVAL else "0")


class _Tally:
    """Counts a play's deliveries and losses, and notes when its last move ends."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._counts: Counter[str] = Counter()
        self._last_moving = -1

    def step(self) -> None:
        world, units = self._world, self._world.units
        if units.doing(Activity.MOVE | Activity.ATTACK_MOVE).any():
            self._last_moving = world.tick
        for event in of_kind(world.events, "delivered", "death"):
            team = units.team_of(units.row[event.subject]).title()
            if event.kind == "death":
                self._counts[f"{team} Losses"] += 1
            else:
                self._counts[f"{team} {event.detail.title()}"] += round(event.amount)

    def figures(self) -> dict[str, str]:
        figures = {label: f"{count:,}" for label, count in self._counts.items()}
        if self._last_moving == self._world.tick:
            figures[ARRIVAL] = f"> {self._world.time:.1f} s"
        elif self._last_moving >= 0:
            figures[ARRIVAL] = f"{self._last_moving * DT:.1f} s"
        return figures


class _Tracker:
    """Samples the places of a limited number of units, which it follows by their ids."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._tracked: dict[str, tuple[float, float, str]] = {}  # radius, height and team
        self._times: list[float] = []
        self._samples: list[Floats] = []
        self._stride = max(1, -(-len(world.units) // MOST_TRACKS))
        self.sample()

    def sample(self) -> None:
        units = self._world.units
        rows = self._stride * np.flatnonzero((units.alive & (units.speed > 0))[:: self._stride])
        for row in rows.tolist():
            if units.ids[row] not in self._tracked and len(self._tracked) < 2 * MOST_TRACKS:
                self._tracked[units.ids[row]] = units.radius[row], units.height[row], units.team_of(row)
        rows = np.array([units.row.get(name, -1) for name in self._tracked], int)
        places = np.column_stack([units.position[rows], units.z[rows]])
        places[(rows < 0) | ~units.alive[rows]] = np.nan
        self._times.append(self._world.time)
        self._samples.append(places)

    def summary(self, figures: dict[str, str]) -> PlaySummary:
        tracks = np.full((len(self._times), len(self._tracked), 3), np.nan)
        for moment, places in zip(tracks, self._samples, strict=True):
            moment[: len(places)] = places
        sizes = np.array([entry[:2] for entry in self._tracked.values()]).reshape(-1, 2)
        teams = [team for _, _, team in self._tracked.values()]
        return PlaySummary(np.array(self._times), tracks, sizes, teams, figures)
