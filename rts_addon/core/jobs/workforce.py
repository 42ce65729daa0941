"""Units at work. Arrays tell whose step has ended; only those units plan again, from what is true now."""

import cmath
from collections.abc import Mapping

import numpy as np

from ..animation.animator import Animator
from ..arrays import Bools, Ints
from ..combat.health import Health
from ..events import Journal
from ..movement.crowd import Crowd
from ..navigation.navigator import Navigator
from ..stock import Stock
from ..units import Units
from . import types
from .errands import Destination, Errands
from .job import Circumstances, Job
from .planner import Facts, Vector, dead_end, plan
from .results import Results
from .sites import FactorySite, Sites
from .tasks import APPROACH, CARRY, CARRY_PACE, Recipe, afforded, recipe_for

PLANS, PLANS_EACH = 100, 0.005  # new plans in a tick, and for each unit; an army sets off bit by bit


class Workforce:
    def __init__(
        self,
        units: Units,
        sites: Sites,
        job_types: Mapping[str, types.JobType],
        errands: Errands,
        crowd: Crowd,
        animator: Animator,
        health: Health,
        stock: Stock,
        journal: Journal,
    ) -> None:
        self._units, self._sites, self._job_types, self._errands = units, sites, job_types, errands
        self._crowd, self._animator, self._health, self._stock = crowd, animator, health, stock
        self._navigator: Navigator = crowd.navigator
        self._journal = journal
        self._circumstances = Circumstances(units, sites, errands, stock)
        self.results = Results(units, sites, stock, health, self._circumstances, journal)
        self._recipes: dict[str, Recipe] = {}
        self.jobs: dict[int, Job] = {}
        self.employed = np.zeros(len(units), bool)
        self.has_more_orders = np.zeros(len(units), bool)  # then it does not look for the next of the kind
        self._strokes: dict[str, list[tuple[int, float]]] = {}  # to begin in this tick: rows and headings
        self._finished: list[int] = []
        self._planned_at = np.zeros(len(units), int)  # the tick

    def takes(self, rows: Ints | int, job: str) -> Bools:
        units = self._units
        return np.array([kind.jobs is None or job in kind.jobs for kind in units.types])[units.type[rows]]

    def assign(self, rows: Ints, target: FactorySite | int, name: str) -> None:
        """A second click on its target does not restart a unit's swing."""
        if name not in self._recipes:
            self._recipes[name] = recipe_for(name, self._job_types)
        recipe, fresh = self._recipes[name], []
        for row in rows.tolist():
            if not ((job := self.jobs.get(row)) and job.target == target and job.recipe is recipe):
                self._dismiss(row)
                self.jobs[row] = Job(target, recipe)
                if remembered := self._circumstances.remembered.get(row):
                    remembered.discard(recipe.wanted)
                fresh.append(row)
        self._crowd.halt(np.array(fresh, int))
        self.employed[fresh] = True

    def dismiss(self, rows: Ints) -> None:
        """Drop their jobs. A load stays in hand, unless the unit has fallen."""
        for row in rows[self.employed[rows]].tolist():
            self._dismiss(row)
        for row in rows[~self._units.alive[rows]].tolist():
            self.results.spill(row)

    def reconsider(self) -> None:
        """The level or the rules have changed, so every walker plans again."""
        self._circumstances.refresh()
        self._errands.walking &= ~self.employed
        self._recipes = {name: recipe_for(name, self._job_types) for name in self._recipes}
        for row, job in list(self.jobs.items()):
            recipe = self._recipes[job.recipe.name]
            job.shunned = ()
            if isinstance(job.target, FactorySite) and job.target.spec.job != recipe.name:
                self.dismiss(np.array([row]))
                self._crowd.halt(np.array([row]))
            elif recipe.kinds != job.recipe.kinds:
                self.results.put_back(job)
                self._units.stroking[row], job.vector = False, ()
            job.recipe = recipe

    def step(self) -> None:
        if self.jobs:
            units, errands, tick = self._units, self._errands, self._journal.tick
            for row in units.strokes_landing(self.employed, tick).tolist():
                self.results.take_effect(row, self.jobs[row])
            units.end_strokes(self.employed, tick)
            for site in self._sites.closed:
                errands.recall(site)
            for row, excess in errands.detours(self.employed & (units.load > 0)) if tick % 8 == 0 else ():
                if self._circumstances.note_detour(self.jobs[row], errands.destination[row], excess):
                    errands.walking[row] = False  # another store may be the nearer one to walk to
            free = self.employed & ~units.stroking & ~units.reeling(tick)
            for row in self._in_turn(errands.over(np.flatnonzero(free)), tick).tolist():
                if not (units.stroke_ends[row] == tick and self._cuts_on(row, self.jobs[row])):
                    self._advance(row, self.jobs[row])
            self._act(tick)
        self._sites.closed.clear()

    def _in_turn(self, rows: Ints, tick: int) -> Ints:
        """Those who plan now: all who have just ended a stroke, and those who have waited longest."""
        most = PLANS + int(PLANS_EACH * len(self._units))
        if len(rows) > most:
            goes = self._units.stroke_ends[rows] == tick
            goes[np.argsort(self._planned_at[rows], kind="stable")[:most]] = True
            rows = rows[goes]
        self._planned_at[rows] = tick
        return rows

    def _cuts_on(self, row: int, job: Job) -> bool:
        """The commonest decision, which needs no new plan: another stroke, until there is a load."""
        site = job.target
        if not (isinstance(site, FactorySite) and job.vector and job.vector[0].brings == types.CHUNK_READY):
            return False
        cut = job.chunk.amount if job.chunk else job.cut
        if not (site.present and site.amount and 0 < cut < self._units.capacity[row]) or site.cost:
            return False
        if abs(site.centre - self._units.point.item(row)) - site.radius > self._circumstances.reach(
            row, types.AT_TARGET
        ):
            return False
        self._begin_stroke(row, job)
        return True

    def _advance(self, row: int, job: Job) -> None:
        if self._errands.failed[row] and not self._try_elsewhere(row, job):
            return self._finish(row)
        while vector := self._plan(row, job):
            job.vector, (task, fact, _) = vector, vector[0]
            if task.name in (APPROACH, CARRY):
                return self._walk(row, job, fact)
            if task.name in job.recipe.kinds:
                return self._begin_stroke(row, job)
            self.results.take_effect(row, job)
        return self._finish(row)

    def _plan(self, row: int, job: Job) -> Vector | None:
        if not self._find_work(row, job):
            return None
        facts, wanted, tasks = self._circumstances.facts(row, job), job.recipe.wanted, job.recipe.tasks
        if self._leaves_chunks(row, job):
            if types.CHUNK_READY in facts:
                self.results.put_back(job)
                return self._plan(row, job)
            wanted = types.CHUNK_READY
        if len(job.spots) < 1 + (types.STORE_KNOWN in facts) + len(job.recipe.elsewhere):
            tasks = tuple(task for task in tasks if task.name != APPROACH or task.brings[0] in job.spots)
        vector = plan(wanted, facts, tasks)
        if vector is None and wanted == types.STORED:  # with nowhere to deliver, it still loads up
            vector = plan(types.LOADED, facts, tasks) or None
        if vector is None:
            self._complain(row, self._explain(row, job, facts, dead_end(wanted, facts, tasks)[1]))
        return vector

    def _explain(self, row: int, job: Job, facts: Facts, lacking: str) -> str:
        team, recipe = self._units.team_of(row), job.recipe
        label = {task.name: task.label for task in recipe.tasks}
        if lacking == types.STORE_KNOWN:
            if walled := [spot for spot in job.shunned if not isinstance(spot, FactorySite)]:
                return min(map(self._no_way_to, walled))
            return f"team {team} has no store to deliver to. Tag an object as its Store"
        if lacking in recipe.elsewhere:
            other = label[recipe.elsewhere[lacking]]
            return f"{label[recipe.name]} needs {other}, which no Job Factory in reach offers"
        for name in recipe.kinds:
            if lacking == afforded(name) and lacking not in facts:
                return f"{label[name]} {self._stock.lack(team, job.cost_of(name))}"
        return recipe.explain(facts)

    def _find_work(self, row: int, job: Job) -> bool:
        """Whether anything is left to do, here or at the next of the kind in sight."""
        site = job.target
        if isinstance(site, int):
            return self._health.is_wounded(site)
        if (job.chunk and not job.chunk.present) or (job.cut and not site.present):
            self.results.put_back(job)
        if job.cut or job.chunk or (site.present and site.amount and site not in job.shunned):
            return True
        holds = self._circumstances.holds_yield(row, job)
        if holds and not job.filling:
            return True
        if following := self._next_of_kind(row, job, site):
            job.target, job.chosen = following, False
        else:
            job.filling = False
        return holds or following is not None

    def _next_of_kind(self, row: int, job: Job, site: FactorySite) -> FactorySite | None:
        if self.has_more_orders[row] or job.recipe.wanted not in types.DERIVED:
            return None
        vision = self._units.vision.item(row)
        return self._sites.nearest(site.spec.job, site.centre, vision, job.shunned, site.resource)

    def _leaves_chunks(self, row: int, job: Job) -> bool:
        """A unit that does not gather only cuts, and leaves the carrying to others."""
        site = job.target
        drops = (
            isinstance(site, FactorySite) and site.spec.drops_chunks and site.kind.result == types.CHUNK_READY
        )
        return drops and not (job.cut or self._units.load[row] or self.takes(row, types.GATHER))

    def _try_elsewhere(self, row: int, job: Job) -> bool:
        """There is no way to where it was going. False if that was the very thing that it was sent to."""
        destination = self._errands.destination[row]
        self._errands.drop(row)
        if destination == job.target and job.chosen:
            self._complain(row, self._no_way_to(destination))
            return False
        self.results.put_back(job)
        job.shunned += (destination,)
        return True

    def _no_way_to(self, destination: Destination) -> str:
        name = self._units.ids[destination] if isinstance(destination, int) else destination.id
        covered = self._navigator.covers(self._errands.locate(destination)[0])
        return f"cannot reach {name}" + ("" if covered else ", which is beyond the Caravan's range")

    def _walk(self, row: int, job: Job, fact: str) -> None:
        spot = job.spots[fact]
        needs_place = not (isinstance(spot, FactorySite) and spot.loose)
        pace = job.recipe.kinds[job.recipe.name].pace
        if self._units.load[row]:
            pace = 1.0 if isinstance(spot, int) else CARRY_PACE  # it has to catch up with a Caravan
        self._errands.send(row, spot, self._circumstances.reach(row, fact), pace, needs_place)

    def _begin_stroke(self, row: int, job: Job) -> None:
        task, point = job.vector[0].task, self._units.point.item(row)
        fact = next((need for need in task.needs if need in job.spots), None)
        heading = self._units.heading.item(row)
        if fact is None:
            self._errands.drop(row)
        else:
            self._errands.stand_at(row, job.spots[fact])
            spot = job.chunk if job.chunk and task.name == types.GATHER else job.spots[fact]
            heading = cmath.phase(self._errands.locate(spot)[0] - point)
        self._strokes.setdefault(job.recipe.kinds[task.name].state, []).append((row, heading))

    def _act(self, tick: int) -> None:
        """What the units have decided, one by one, is passed on to movement and animation in bulk."""
        if standing := [*self._finished, *(row for begun in self._strokes.values() for row, _ in begun)]:
            self._crowd.halt(np.array(standing), at_work=self.employed[standing])
        for state, begun in self._strokes.items():
            rows, headings = map(np.array, zip(*begun, strict=True))
            self._crowd.face(rows, headings)
            self._animator.begin_stroke(rows, state, tick)
        self._strokes, self._finished = {}, []

    def _finish(self, row: int) -> None:
        self._dismiss(row)
        self._finished.append(row)

    def _dismiss(self, row: int) -> None:
        if job := self.jobs.pop(row, None):
            self.results.put_back(job)
            self._errands.drop(row)
            self._units.stroking[row] = self.employed[row] = False

    def _complain(self, row: int, fault: str) -> None:
        self._journal.complain(self._units.ids[row], fault)
