"""Makes the orders for sentences about buildings, such as "train three guards"."""

from typing import Any

from ..base.arrays import Ints
from ..base.known_names import label_of
from ..base.problem import Problem
from ..base.schema import Place
from ..scenario.orders import MOST_QUEUED, Build, Train
from ..world import World
from .entity_index import EntityIndex
from .reference_resolver import ReferenceResolver, noun_phrases


def training_order(
    world: World, entities: EntityIndex, references: ReferenceResolver, name: str, parts: dict[str, Any]
) -> Train:
    """Queue the units at the building that is named or pointed at, or else at the one that is least busy."""
    count, reports = parts.get("number", 1), world.buildings
    if not 0 < count <= MOST_QUEUED:
        raise Problem("", f"A building trains from 1 to {MOST_QUEUED:,} units at a time")
    own = (each for each, report in reports.items() if report.team == references.team)
    able = entities.among(each for each in own if name in world.train_options(each))
    if "what" in parts and not (item := noun_phrases(parts["what"])[0]).only_pointing:
        able &= references.matching(item)
    elif references.pointed is not None and able[references.pointed]:
        able = entities.among([entities.ids[references.pointed]])
    if not (homes := [entities.ids[entity] for entity in able.nonzero()[0]]):
        raise Problem(
            "", f"No {'such ' * ('what' in parts)}building of team {references.team} trains {label_of(name)}"
        )
    home = min(homes, key=lambda each: (reports[each].state == "rising", len(reports[each].queue)))
    if refusal := world.train_options(home)[name]:
        raise Problem(home, refusal)
    return Train(name, home, count)


def placing_order(world: World, rows: Ints, name: str, at: Place, queue: bool) -> Build:
    """Have these units place a building, or raise a Problem that says why they cannot."""
    team = world.units.team_of(rows[0])
    if refusal := world.build_options(team)[name]:
        raise Problem("", refusal)
    if refusal := world.placement_refusal(team, name, at):
        raise Problem("", f"{label_of(name)} does not fit there: {refusal}")
    return Build(tuple(world.units.ids[row] for row in rows.tolist()), name, at, queue=queue)
