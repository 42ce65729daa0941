"""The warnings of `rts check` about buildings, and about the orders that train and build."""

from collections.abc import Iterator

from ..core import Build, BuildingType, Train, World
from ..core.base.known_names import label_of
from ..core.scenario.orders import Edit
from ..core.scenario.scenario import Scenario


def building_warnings(scenario: Scenario, world: World) -> Iterator[str]:
    """Yield what will not work, as far as the start shows it. What an edit may change is left to the play."""
    if any(isinstance(order, Edit) for order in scenario.orders):
        return
    buildings, rules = world.buildings, world.rules
    trains = {name: list(world.train_options(name)) for name in buildings}
    trains |= {
        order.id: list(rules.building_types[order.build].trains)
        for order in scenario.orders
        if isinstance(order, Build) and order.id
    }
    resources = world.resources()
    for index, order in enumerate(scenario.orders):
        if isinstance(order, Train) and not order.cancel:
            label, cost = label_of(order.train), rules.unit_types[order.train].cost
            if order.train not in trains.get(order.building, [order.train]):
                yield f"orders[{index}] is refused, since {order.building} does not train {label}"
        elif isinstance(order, Build):
            label, cost = label_of(order.build), rules.building_types[order.build].cost
            if not order.time and (fault := _misfit(world, order)):
                yield f"orders[{index}] is refused, since {label} does not fit there: {fault}"
        else:
            continue
        for name, amount in cost.items():
            if amount > (total := sum(resources.get(name, {}).values())):
                yield f"orders[{index}] is never paid: {label} costs {amount} {name}, of {total} in all"


def future_store_teams(scenario: Scenario, world: World) -> set[str]:
    """Return the teams that get a building that stores, from an edit or from their workers."""
    units, types, teams = world.units, dict(world.rules.building_types), set()
    for order in sorted(scenario.orders, key=lambda order: order.time):
        if isinstance(order, Build) and types[order.build].store:
            teams |= {units.team_of(row) for row in units.rows(order.units).tolist()}
        elif isinstance(order, Edit):
            types |= order.edit.building_types
            kinds = ((each, types.get(each.type or "", BuildingType())) for each in order.edit.buildings)
            teams |= {each.team for each, kind in kinds if each.over(kind).store}
    return teams


def _misfit(world: World, order: Build) -> str:
    if not len(rows := world.units.rows(order.units)):
        return ""
    return world.placement_refusal(world.units.team_of(rows[0]), order.build, order.at, order.heading)
