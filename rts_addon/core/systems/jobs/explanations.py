"""Puts into words why a unit cannot go on with its job, for the problem event that the user sees."""

import numpy as np

from ...navigation.navigator import Navigator
from ...scenario.rules import job_types
from ...scenario.rules.job_planner import Facts
from ...scenario.rules.job_tasks import afforded
from ...state.stock import Stock
from ...state.units import Units
from ..approach.targets import Destination
from .job import Job


class JobExplainer:
    """Writes the message for a job whose planning or pathfinding has failed."""

    def __init__(self, units: Units, stock: Stock, navigator: Navigator) -> None:
        self._units, self._stock, self._navigator = units, stock, navigator

    def no_plan(self, row: int, job: Job, facts: Facts, lacking: str) -> str:
        """Explain a failure to plan. `lacking` is the fact that could not be brought about."""
        team, recipe = self._units.team_of(row), job.recipe
        label = {task.name: task.label for task in recipe.tasks}
        if lacking == job_types.STORE_KNOWN:
            return f"team {team} has no store to deliver to. Tag an object as its Store"
        if lacking in recipe.elsewhere:
            other = label[recipe.elsewhere[lacking]]
            return f"{label[recipe.name]} needs {other}, which no Job Factory in reach offers"
        for name in recipe.kinds:
            if lacking == afforded(name) and lacking not in facts:
                return f"{label[name]} {self._stock.lack(team, job.cost_of(name))}"
        return recipe.explain(facts)

    def no_path(self, destination: Destination) -> str:
        """Explain a failure to get to a destination."""
        if isinstance(destination, int):
            name, point = self._units.ids[destination], self._units.point.item(destination)
        else:
            name, point = destination.id, destination.centre
        beyond = (
            "" if self._navigator.in_range(np.array([point]))[0] else ", which is beyond the Caravan's range"
        )
        return f"cannot reach {name}{beyond}"
