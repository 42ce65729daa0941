"""Runs the jobs of all working units: plan, carry out the first step, and plan again.

Array operations find the units whose step has ended. Only those run any Python, and each plans afresh from
what is true now, so a plan that the world has broken is never followed.
"""

import cmath
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ...animation.animator import Animator
from ...base.arrays import Bools, Ints, any_of
from ...base.clock import DECISION_TICKS
from ...base.events import EventLog
from ...base.unit_table import UnitState, by_row, per_unit
from ...movement.crowd import Crowd
from ...scenario.rules.job_planner import Vector, dead_end, plan
from ...scenario.rules.job_tasks import APPROACH, CARRY, CARRY_PACE, PlanningDomain, planning_domain
from ...scenario.rules.job_types import AT_TARGET, CHUNK_READY, GATHER, LOADED, STORE_KNOWN, STORED, JobType
from ...state.activity import Activity
from ...state.order_queue import OrderQueue
from ...state.stock import Stock
from ...state.units import Units
from ...state.unreachable import UnreachableReporter
from ..approach.approach_system import ApproachSystem
from ..approach.targets import Destination
from ..combat.health import HealthSystem
from .building_clearance import CHECK_TICKS, BuildingClearance
from .explanations import JobExplainer
from .fact_sensor import FactSensor
from .job import Job
from .results import WorkResults
from .retargeting import Retargeting
from .site_choice import SiteChooser
from .site_exchange import SiteExchange
from .site_registry import SiteRegistry
from .sites import FactorySite
from .store_traffic import StoreTraffic

# The budget of new plans per tick is the first, plus the second for each unit, so an army sets off gradually.
PLANS_PER_TICK, PLANS_PER_UNIT = 70, 0.008
WORK_PER_PLAN = 8  # as `WorkBudget` counts it
UNPLANNED = -1  # in place of a tick, for a worker who has a new order


class JobSystem(UnitState):
    """Carries out the job vectors of the units whose activity is WORK."""

    jobs: dict[int, Job] = by_row()  # by row
    _planned_at = per_unit(0)  # the tick

    def __init__(
        self,
        units: Units,
        queue: OrderQueue,
        sites: SiteRegistry,
        job_types: Mapping[str, JobType],
        approach: ApproachSystem,
        crowd: Crowd,
        animator: Animator,
        health: HealthSystem,
        stock: Stock,
        log: EventLog,
    ) -> None:
        units.table.attach(self)
        self._units, self._sites, self._job_types, self._approach = units, sites, job_types, approach
        self._crowd, self._animator, self._health = crowd, animator, health
        self._unreachable = UnreachableReporter(units, crowd.navigator, log)
        self._explainer = JobExplainer(units, stock, crowd.navigator)
        self._log = log
        self._chooser = SiteChooser(units, sites, approach, crowd.navigator)
        self._traffic = StoreTraffic(units, sites, approach, crowd.navigator)
        self._sensor = FactSensor(units, self._chooser, approach, self._traffic, stock)
        exchange = SiteExchange(units, sites, approach)
        self._retargeting = Retargeting(units, queue, approach, self._chooser, exchange, self._sensor)
        self._clearance = BuildingClearance(units, sites, crowd)
        self.results = WorkResults(units, sites, stock, health, self._sensor, log)
        self._recipes: dict[str, PlanningDomain] = {}
        self._strokes: dict[str, list[tuple[int, float]]] = {}  # to begin in this tick: rows and headings
        self._stopping: list[int] = []

    def on_enter(self, rows: Ints) -> None:
        if self._units.caravan[rows].any():
            self._chooser.refresh()

    def referenced_rows(self) -> Iterator[int]:
        for job in self.jobs.values():
            places = job.target, job.ordered, job.anchor, *job.spots.values(), *job.unreachable
            yield from (place for place in places if isinstance(place, int))

    def can_take(self, rows: Ints | int, job: str) -> Bools:
        """Return whether each unit's type may do this job."""
        units = self._units
        return np.array([kind.jobs is None or job in kind.jobs for kind in units.types])[units.type[rows]]

    def assign(self, rows: Ints, targets: Sequence[FactorySite | int], name: str) -> None:
        """Give units a job, each at its target.

        One that has this very job goes on, so a second click does not restart a swing.
        """
        if name not in self._recipes:
            self._recipes[name] = planning_domain(name, self._job_types)
        recipe, fresh = self._recipes[name], []
        for row, target in zip(rows.tolist(), targets, strict=True):
            job = self.jobs.get(row)
            if job and job.recipe is recipe and self._retargeting.is_on_it(row, job, target):
                job.ordered = job.anchor = target
            else:
                self._cancel(row)
                self.jobs[row] = Job(
                    target, recipe, ordered=target, anchor=target, team=self._units.team_of(row)
                )
                if remembered := self._sensor.remembered.get(row):
                    remembered.discard(recipe.wanted)
                fresh.append(row)
        self._crowd.halt(np.array(fresh, int))
        self._units.activity[fresh], self._traffic.held_until[fresh] = Activity.WORK, 0
        self._planned_at[fresh] = UNPLANNED

    def cancel(self, rows: Ints) -> None:
        """Cancel these units' jobs. A load stays in hand, unless the unit is dead."""
        for row in rows[self._units.doing(Activity.WORK, rows)].tolist():
            self._cancel(row)
        for row in rows[~self._units.alive[rows]].tolist():
            self.results.drop_load(row)

    def replan_all(self) -> None:
        """Make every walking worker plan again, because the level or the rules were edited."""
        self._sites.put_on_floors()
        self._chooser.refresh()
        self._approach.walking &= ~self._units.doing(Activity.WORK)
        self._recipes = {name: planning_domain(name, self._job_types) for name in self._recipes}
        for row, job in list(self.jobs.items()):
            recipe = self._recipes[job.recipe.name]
            job.unreachable = frozenset()
            if isinstance(job.target, FactorySite) and job.target.spec.job != recipe.name:
                self.cancel(np.array([row]))
                self._crowd.halt(np.array([row]))
            elif recipe.kinds != job.recipe.kinds:
                self.results.return_cut(job)
                self._units.stroking[row], job.vector = False, ()
            job.recipe = recipe

    def step(self) -> None:
        """Apply the strokes that land in this tick, and start the next step of each unit that is free."""
        if self.jobs:
            self._step_workers(self._log.tick)
        self._sites.closed.clear()
        for row in filter(self.jobs.__contains__, self._clearance.step(self._log.tick)):
            self._approach.drop(row)
            self._traffic.held_until[row] = self._log.tick + CHECK_TICKS + 1

    def _step_workers(self, tick: int) -> None:
        units, approach = self._units, self._approach
        working = units.doing(Activity.WORK)
        if any_of(units.stroking):
            for row in units.strokes_landing(working, tick).tolist():
                self.results.apply(row, self.jobs[row])
            units.end_strokes(working, tick)
        for site in self._sites.closed:
            approach.invalidate(site)
        self._crowd.budget.charge(self._retargeting.review(self.jobs, working, tick))
        self._traffic.step(tick)
        free = working & ~units.stroking
        if (tick + 1) % DECISION_TICKS:  # those who walk go on until the tick before the next batch of goals
            free &= ~(approach.walking & self._crowd.travelling)
        if not len(rows := free.nonzero()[0]):
            return
        rows = rows[~units.incapacitated(tick)[rows] & (self._traffic.held_until[rows] <= tick)]
        for row in self._within_plan_budget(approach.finished(rows), tick).tolist():
            if not (units.stroke_ends[row] == tick and self._continue_cutting(row, self.jobs[row])):
                self._advance(row, self.jobs[row])
        self._flush_decisions(tick)

    def _within_plan_budget(self, rows: Ints, tick: int) -> Ints:
        """Return the rows that plan now: all that have just ended a stroke, and the longest waiting."""
        most = PLANS_PER_TICK + int(PLANS_PER_UNIT * len(self._units))
        if len(rows) > most // 2 and self._planned_at[rows].min() != UNPLANNED:
            most //= 2  # only the answer to a click is worth a long tick
        if len(rows) > (most := min(most, self._crowd.budget.affords(WORK_PER_PLAN))):
            goes = self._units.stroke_ends[rows] == tick
            goes[np.lexsort((self._units.lot[rows], self._planned_at[rows]))[:most]] = True
            rows = rows[goes]
        self._planned_at[rows] = tick
        self._crowd.budget.charge(WORK_PER_PLAN * len(rows))
        return rows

    def _continue_cutting(self, row: int, job: Job) -> bool:
        """Start another stroke if the load is not yet cut, and return whether it did.

        This is the commonest decision, and needs no new plan.
        """
        site = job.target
        if not (isinstance(site, FactorySite) and job.vector and job.vector[0].brings == CHUNK_READY):
            return False
        cut = job.chunk.amount if job.chunk else job.cut
        if not (site.present and site.amount and 0 < cut < self._units.capacity[row]) or site.cost:
            return False
        if self._approach.gap(row, site) > self._sensor.reach(row, AT_TARGET, site):
            return False
        self._begin_stroke(row, job)
        return True

    def _advance(self, row: int, job: Job) -> None:
        """Plan, and start the first step that takes time. With no plan, the job ends."""
        if self._approach.failed[row]:
            destination = self._approach.destination[row]
            self._approach.drop(row)
            self.results.return_cut(job)
            self._chooser.note_unreachable(row, job, destination, self._log.tick)
        if job.unreachable and job.target in self._sites.depleted:
            return  # the tree that is about to go may be what shuts off the others
        while vector := self._plan(row, job):
            job.vector, step = vector, vector[0]
            if step.task.name in (APPROACH, CARRY):
                self._walk(row, job, step.brings)
                return
            if step.task.name in job.recipe.kinds:
                self._begin_stroke(row, job)
                return
            self.results.apply(row, job)  # delivering takes no time
        self._finish(row)

    def _plan(self, row: int, job: Job) -> Vector | None:
        if not self._find_work(row, job):
            return None
        facts, wanted, tasks = self._sensor.facts(row, job), job.recipe.wanted, job.recipe.tasks
        if self._leaves_chunks(row, job):
            if CHUNK_READY in facts:
                self.results.return_cut(job)
                return self._plan(row, job)
            wanted = CHUNK_READY
        if len(job.spots) < 1 + (STORE_KNOWN in facts) + len(job.recipe.elsewhere):
            # A place that it needs does not exist, so it cannot plan to walk there.
            tasks = tuple(task for task in tasks if task.name != APPROACH or task.brings[0] in job.spots)
        vector = plan(wanted, facts, tasks)
        if vector is None and wanted == STORED:  # with nowhere to deliver, it still loads up
            vector = plan(LOADED, facts, tasks) or None
        if vector is None:
            _, lacking = dead_end(wanted, facts, tasks)
            stores = [spot for spot in job.unreachable if not isinstance(spot, FactorySite)]
            if lacking == STORE_KNOWN and stores:
                self._report_no_path(row, min(stores, key=self._explainer.no_path))
            else:
                self._report_problem(row, self._explainer.no_plan(row, job, facts, lacking))
        return vector

    def _find_work(self, row: int, job: Job) -> bool:
        """Return whether anything is left to do. It is a problem if the unit could reach none of it."""
        site = job.target
        if isinstance(site, int):
            found = self._health.is_wounded(site) and site not in job.unreachable
            found &= bool(self._units.friends(row, site))
        else:
            if (job.chunk and not job.chunk.present) or (job.cut and not site.present):
                self.results.return_cut(job)
            found = self._retargeting.find_work(row, job, site)
        if not found and job.anchor == job.ordered and job.ordered in job.unreachable:
            self._report_no_path(row, job.ordered)
        return found

    def _leaves_chunks(self, row: int, job: Job) -> bool:
        """Whether the unit only cuts and leaves the carrying to others, because it cannot gather."""
        site = job.target
        drops = isinstance(site, FactorySite) and site.spec.drops_chunks and site.kind.result == CHUNK_READY
        return drops and not (job.cut or self._units.load[row] or self.can_take(row, GATHER))

    def _walk(self, row: int, job: Job, fact: str) -> None:
        spot = job.spots[fact]
        if self._traffic.holds_back(row, spot, self._log.tick):
            self._approach.drop(row)
            self._stopping.append(row)
            return
        needs_place = not (isinstance(spot, FactorySite) and spot.loose)
        pace = job.recipe.kinds[job.recipe.name].pace
        if self._units.load[row]:
            pace = 1.0 if isinstance(spot, int) else CARRY_PACE  # it has to catch up with a Caravan
        way_out = [] if self._units.load[row] else self._traffic.way_out(row)
        self._approach.send(row, spot, self._sensor.reach(row, fact, spot), pace, needs_place)
        if way_out:
            self._approach.pass_by(row, *way_out)

    def _begin_stroke(self, row: int, job: Job) -> None:
        task, point = job.vector[0].task, self._units.point.item(row)
        fact = next((need for need in task.needs if need in job.spots), None)
        heading, job.anchor, job.stroke_began = self._units.heading.item(row), job.target, self._log.tick
        if fact is None:
            self._approach.drop(row)
        else:
            self._approach.stand_at(row, job.spots[fact])
            spot = job.chunk if job.chunk and task.name == GATHER else job.spots[fact]
            heading = cmath.phase(self._approach.reach.nearest(point, spot)[0] - point)
        self._strokes.setdefault(job.recipe.kinds[task.name].state, []).append((row, heading))

    def _flush_decisions(self, tick: int) -> None:
        """Pass on to movement and animation, in bulk, what the units have decided one by one."""
        if standing := [*self._stopping, *(row for begun in self._strokes.values() for row, _ in begun)]:
            rows = np.array(standing)
            self._crowd.halt(rows, at_work=np.arange(len(rows)) >= len(self._stopping))
        for state, begun in self._strokes.items():
            rows, headings = map(np.array, zip(*begun, strict=True))
            self._crowd.face(rows, headings)
            self._animator.begin_stroke(rows, state, tick)
        self._strokes, self._stopping = {}, []

    def _finish(self, row: int) -> None:
        self._cancel(row)
        self._stopping.append(row)

    def _cancel(self, row: int) -> None:
        if job := self.jobs.pop(row, None):
            self.results.return_cut(job)
            self._approach.drop(row)
            self._units.stroking[row], self._units.activity[row] = False, Activity.IDLE

    def _report_no_path(self, row: int, destination: Destination) -> None:
        fault = self._explainer.no_path(destination)
        if isinstance(destination, int):
            self._unreachable.report_unit(row, fault, destination)
        else:
            centre = destination.centre
            self._unreachable.report(
                row, fault, (centre.real, centre.imag, destination.z), destination.radius
            )

    def _report_problem(self, row: int, fault: str) -> None:
        self._log.report_problem(self._units.ids[row], fault)
