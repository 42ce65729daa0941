"""Moves workers on from one Job Factory to the next as these fill, empty or turn out to be cut off."""

import numpy as np

from ...base.arrays import Bools
from ...base.clock import DECISION_TICKS
from ...scenario.rules.job_types import AT_TARGET, DERIVED, YIELDS
from ...state.order_queue import OrderQueue
from ...state.units import Units
from ..approach.approach_system import ApproachSystem
from .fact_sensor import FactSensor
from .job import Job
from .site_choice import SiteChooser
from .site_exchange import SiteExchange
from .sites import FactorySite

# Each of these runs in a tick of its own, and not in one in which goals are chosen, so that no tick is long.
REVIEW_TICKS = 3 * DECISION_TICKS  # between two looks at the workers' paths
DETOURS_TICK, WAITING_TICK, EXCHANGE_TICK = 2, 5, 8  # of those
WORK_PER_EXCHANGE = 2  # for each worker, as `WorkBudget` counts it
RARELY = 4  # at one in so many reviews, a waiting worker looks for a free place, and a crowd exchanges


class Retargeting:
    """Decides when a worker looks for another Job Factory. `SiteChooser` decides which."""

    def __init__(
        self,
        units: Units,
        queue: OrderQueue,
        approach: ApproachSystem,
        chooser: SiteChooser,
        exchange: SiteExchange,
        sensor: FactSensor,
    ) -> None:
        self._units, self._queue, self._approach = units, queue, approach
        self._chooser, self._exchange, self._sensor = chooser, exchange, sensor

    def review(self, jobs: dict[int, Job], working: Bools, tick: int) -> int:
        """End the walks of those who can do better, so that they plan again. Returns work to be charged."""
        self._chooser.step(tick)
        review, phase = divmod(tick, REVIEW_TICKS)
        if phase == DETOURS_TICK:
            self._avoid_detours(jobs, working, tick)
        elif phase == WAITING_TICK:
            self._end_waits(jobs, working, review)
        elif phase == EXCHANGE_TICK and review % RARELY == 0:
            return WORK_PER_EXCHANGE * self._exchange_in_crowds(jobs, working)
        return 0

    def _avoid_detours(self, jobs: dict[int, Job], working: Bools, tick: int) -> None:
        approach = self._approach
        for row, excess in approach.detours(working):
            if self._chooser.note_detour(row, jobs[row], approach.destination[row], excess, tick):
                approach.walking[row] = False

    def _end_waits(self, jobs: dict[int, Job], working: Bools, review: int) -> None:
        rows = (working & self._approach.waiting).nonzero()[0]
        for row in rows[(rows + review) % RARELY == 0].tolist():
            if self._spreads(row, job := jobs[row]) and self._chooser.factory(row, job) is not job.target:
                self._approach.walking[row] = False

    def _exchange_in_crowds(self, jobs: dict[int, Job], working: Bools) -> int:
        """Returns how many workers took part."""
        approach, count = self._approach, 0
        outbound = working & approach.walking & approach.far & (self._units.load == 0)
        for crowd in self._exchange.crowds((outbound & np.isnan(approach.waypoint)).nonzero()[0]):
            self._exchange.exchange(
                [row for row in crowd.tolist() if self._may_exchange(row, jobs[row])], jobs
            )
            count += len(crowd)
        return count

    def _may_exchange(self, row: int, job: Job) -> bool:
        """Whether the unit walks to its target, could as well take another, and has met no detour yet."""
        is_direct = not (job.known_detour or job.unreachable)
        return is_direct and self._approach.destination[row] is job.target and self._spreads(row, job)

    def is_on_it(self, row: int, job: Job, target: FactorySite | int) -> bool:
        """Whether the unit works at this target, or was sent to it before and has had to take another."""
        if job.target == target or job.ordered != target or isinstance(target, int):
            return job.target == target
        others, room = self._approach.chooser.demand(row, target)
        return others >= room or bool(self._units.stroking[row])

    def find_work(self, row: int, job: Job, site: FactorySite) -> bool:
        """Return whether anything is left to do, at the job's target or at another that then becomes it."""
        holds = self._sensor.carries_job_resource(row, job)
        if job.cut or job.chunk or (holds and not job.filling):
            job.forget_unreachable_factories()
            return True
        if not (site.present and site.amount):
            job.forget_unreachable_factories()
        elif site not in job.unreachable:
            if self._spreads(row, job) and not self._sensor.is_at(row, AT_TARGET, site):
                job.target = self._chooser.factory(row, job) or site
            return True
        elif site is job.ordered and not self._spreads(row, job):
            return False
        if self._moves_on(row, job) and (following := self._chooser.factory(row, job)):
            job.target = following
            return True
        job.filling = False
        return holds

    def _moves_on(self, row: int, job: Job) -> bool:
        """Whether it looks for the next of the kind when one is done. With queued orders it does not."""
        return not self._queue.has_orders[row] and job.recipe.wanted in DERIVED

    def _spreads(self, row: int, job: Job) -> bool:
        """Whether any site of the cluster will do. One tree is as good as another, and a building is not."""
        site = job.target
        yields = isinstance(site, FactorySite) and site.kind.result in YIELDS
        return yields and not (job.cut or job.chunk) and self._moves_on(row, job)
