"""Keeps the buildings of a play: adds and edits them, lets workers raise them, and clears the fallen away.

A building is several things to the other systems, all under its one id: a row of the unit table, an obstacle
in the navigator, a store if it has that role, and while it rises a building site, which workers treat as they
treat any Job Factory with the job `build`.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from ...base.arrays import Ints
from ...base.clock import to_ticks
from ...base.events import EventLog
from ...base.known_names import label_of
from ...base.schema import Place, z_of
from ...navigation.navigator import Navigator
from ...scenario.buildings import PLACED_ID, Building, BuildingType, footprint_of
from ...scenario.entities import Factory, Store
from ...scenario.orders import Build
from ...state.stock import Stock
from ...state.units import Units
from ..jobs.site_registry import SiteRegistry
from ..research.research_state import ResearchState
from ..spawning.spawner import Spawner
from .building_state import BUILD, BuildingState, Stage, body_of, turned_outlines
from .placement import PlacementTest

FOUNDATION = 0.1  # the share of its health with which a building is placed; the work brings the rest


class BuildingSystem:
    """Holds every building by id, and keeps the other systems' views of each in step."""

    def __init__(
        self,
        types: Mapping[str, BuildingType],
        units: Units,
        navigator: Navigator,
        spawner: Spawner,
        sites: SiteRegistry,
        stock: Stock,
        research: ResearchState,
        log: EventLog,
    ) -> None:
        self._types, self._units, self._spawner, self._sites = types, units, spawner, sites
        self._navigator, self._stock, self._research, self._log = navigator, stock, research, log
        self.placement = PlacementTest(units, sites, navigator)
        self.by_id: dict[str, BuildingState] = {}  # the fallen too, but not those that an edit has removed
        self.changed = False  # stats or stores have, so workers must plan again. The game clears this
        self._rising: dict[str, BuildingState] = {}
        self._placed: Counter[str] = Counter()  # by type: the last number in a `PLACED_ID`

    def revise(self, specs: Iterable[Building]) -> None:
        """Add these buildings or change those that have their ids, and take in edited building types."""
        given = {spec.id: spec for spec in specs}
        for name, building in self.by_id.items():
            self._change(building, given.pop(name, building.spec))
        self._add(list(given.values()), "standing")
        self._tell_research()

    def remove(self, name: str) -> None:
        """Take a building or its rubble away for an edit. What is unfinished is refunded."""
        if building := self.by_id.pop(name, None):
            self._clear_away(building)
            self._units.row = {other: row for other, row in self._units.row.items() if other != name}

    def note_deaths(self, rows: Ints) -> None:
        """Let the buildings among these rows fall. What was paid to raise one is lost."""
        for row in rows[self._units.building[rows]].tolist():
            if (building := self.by_id.get(self._units.ids[row])) and building.row == row:
                if building.site:
                    building.site.paid = None
                self._clear_away(building)

    def refusal(self, team: str, name: str) -> str:
        """Say why the team cannot place a building of this type now, wherever it is. Empty if it can."""
        label = label_of(name, self._types[name])
        if lock := self._research.blocking_topic(team, name, "unlocks_buildings"):
            return f"{label} needs the research {lock.label}"
        lack = self._stock.lack(team, self._types[name].cost)
        return f"{label} {lack}" if lack else ""

    def place(self, order: Build, builder: int) -> str | None:
        """Pay for a building and begin it. Returns its id, or None with a problem event on the builder."""
        team, kind = self._units.team_of(builder), self._types[order.build]
        fault = self.refusal(team, order.build)
        if not fault and (misfit := self.placement.refusal(team, kind, order.at, order.heading)):
            fault = f"{label_of(order.build, kind)} does not fit there: {misfit}"
        if order.id is not None and self._is_taken(order.id):
            fault = f"the id {order.id} is in use"
        if fault:
            self._log.report_problem(self._units.ids[builder], fault)
            return None
        name = order.id or self._next_id(order.build)
        spec = Building(name, order.at, order.build, team, order.heading, health_share=FOUNDATION)
        self._add([spec], "rising")
        if not (building := self.by_id.get(name)):
            return None
        self._stock.pay(team, kind.cost)
        building.site = self._sites.begin_building(self._site_of(building), team, kind.cost)
        building.progress, self._rising[name] = 0.0, building
        self._log.note("placed", name, detail=order.build)
        return name

    def step(self) -> None:
        """Let the rising buildings gain health with the work done, and open those that are finished."""
        units = self._units
        for building in list(self._rising.values()):
            row, site = building.row, building.site
            assert site
            gain = (1 - FOUNDATION) * max(site.progress - building.progress, 0) * units.full_health[row]
            health, full = units.health[row] + gain, units.full_health[row]
            units.health[row] = full if health > full * (1 - 1e-9) else health  # whatever the rounding
            building.progress = site.progress
            if site.finished and site not in self._sites.rising:
                self._end_site(building)
                building.stage = "standing"
                self._rebuild(building)
                self._tell_research()

    def stop_training(self, building: BuildingState) -> None:
        """Refund the unit that is in training. The queue stays as it is."""
        self._stock.refund(building.spec.team, building.paid or {})
        building.paid, building.ticks, building.waiting = None, 0, ""

    def _kind_of(self, spec: Building) -> BuildingType:
        return spec.over(BuildingType() if spec.type is None else self._types[spec.type])

    def _is_taken(self, name: str) -> bool:
        return name in self.by_id or name in self._sites.factories or len(self._units.rows([name])) > 0

    def _next_id(self, type_name: str) -> str:
        self._placed[type_name] += 1
        while self._is_taken(name := PLACED_ID.format(type_name, self._placed[type_name])):
            self._placed[type_name] += 1
        return name

    def _add(self, specs: list[Building], stage: Stage) -> None:
        if not specs:
            return
        kinds = list(map(self._kind_of, specs))
        rows = self._spawner.add([body_of(*each, stage) for each in zip(specs, kinds, strict=True)])
        for row, spec, kind in zip(rows.tolist(), specs, kinds, strict=False):  # none, past the limit
            self.by_id[spec.id] = building = BuildingState(spec, kind, row, stage, spec.rally)
            if stage == "standing":
                self._sites.remove(spec.id)  # an edit may make a building of a Job Factory
                self._take_ground(building)

    def _change(self, building: BuildingState, spec: Building) -> None:
        """Take in an edit. A rally point that was ordered stays, unless the edit changes the building's."""
        old, kind = building.spec, self._kind_of(spec)
        if (spec, kind) == (old, building.kind):
            return
        kept = [name for name in building.queue if name in kind.trains and spec.team == old.team]
        if kept[:1] != building.queue[:1]:
            self.stop_training(building)
        if spec.rally != old.rally:
            building.rally = spec.rally
        building.spec, building.kind, building.queue = spec, kind, kept
        self._rebuild(building)

    def _rebuild(self, building: BuildingState) -> None:
        """Bring a building's row and its ground in line with its record."""
        units, spec, row = self._units, building.spec, building.row
        units.revise([body := body_of(spec, building.kind, building.stage)], types_too=False)
        units.position[row], units.heading[row] = spec.position[:2], body.heading
        units.z[row] = self._navigator.height_at(units.position[[row]], z_of(spec.position)).item()
        if building.site:
            building.site.team = spec.team
            self._sites.place(self._site_of(building))
        elif building.stage == "standing":
            self._take_ground(building)
        self.changed = True

    def _place_of(self, building: BuildingState) -> Place:
        """Return its position. Where floors overlap, that names the one floor which it blocks."""
        position = building.spec.position
        if not self._navigator.has_floors:
            return position
        return *position[:2], self._navigator.height_at(np.array([position[:2]]), z_of(position)).item()

    def _take_ground(self, building: BuildingState) -> None:
        spec, kind, place = building.spec, building.kind, self._place_of(building)
        if kind.store:
            radius, outlines = self._units.radius.item(building.row), turned_outlines(kind, spec.heading)
            self._sites.place(Store(spec.id, place, radius, spec.team, outlines))
        elif spec.id in self._sites.stores:
            self._sites.remove(spec.id)
        top = self._units.z.item(building.row) + kind.height
        self._navigator.place(spec.id, replace(footprint_of(kind, place, spec.heading), top=top))

    def _site_of(self, building: BuildingState) -> Factory:
        """Return the building site of a rising building. Its amount is the work in ticks."""
        spec, kind = building.spec, building.kind
        site = Factory(spec.id, BUILD, self._place_of(building), self._units.radius.item(building.row))
        work = max(to_ticks(kind.build_time), 1)
        return replace(site, amount=work, cost={}, outlines=turned_outlines(kind, spec.heading))

    def _end_site(self, building: BuildingState) -> None:
        if building.site:
            del self._rising[building.spec.id], self._sites.factories[building.spec.id]
            building.site = None

    def _clear_away(self, building: BuildingState) -> None:
        """Free a building's ground, close its store, and end its training and its research."""
        if building.stage != "fallen":
            self.stop_training(building)
            self._sites.remove(building.spec.id)
            self._end_site(building)
            building.stage, building.queue = "fallen", []
            self.changed |= building.kind.store
            self._tell_research()

    def _tell_research(self) -> None:
        """Say which topics are tied to buildings, and which teams have one for each."""
        places: dict[str, tuple[str, set[str]]] = {}
        for name, kind in self._types.items():
            for topic in kind.researches:
                places.setdefault(topic, (label_of(name, kind), set()))
        for name, building in self.by_id.items():
            for topic in building.kind.researches:
                teams = places.setdefault(topic, (name, set()))[1]
                if building.stage == "standing":
                    teams.add(building.spec.team)
        self._research.tie_to_buildings(places)
