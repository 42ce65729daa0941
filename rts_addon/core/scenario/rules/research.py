"""The tech tree, as a scenario declares it: topics, which name their children, and their upgrades."""

import graphlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Literal

from ...base.known_names import require_known
from ...base.problem import Problem
from ...base.schema import Count, NotNegative, Range
from .stats import UPGRADABLE_STATS

if TYPE_CHECKING:  # a type checker cannot follow a Literal that is computed
    UpgradableStatName = str
else:
    UpgradableStatName = Literal[tuple(UPGRADABLE_STATS)]


@dataclass(frozen=True)
class Upgrade:
    """A change to one unit stat, `figure`: it is multiplied by `factor`, and then `add` is added."""

    figure: UpgradableStatName
    factor: Annotated[float, Range(0, 100)] = 1.0
    add: float = 0.0
    unit_types: tuple[str, ...] = ()  # all if left out


@dataclass(frozen=True)
class Topic:
    """A research topic: its cost and time, what it upgrades or unlocks, and the topics that follow it."""

    label: str = ""  # from its name if left out
    children: tuple[str, ...] = ()
    cost: dict[str, Count] = field(default_factory=dict)
    time: NotNegative = 10.0
    upgrades: tuple[Upgrade, ...] = ()
    unlocks: tuple[str, ...] = ()  # abilities, which no unit of the team can use until then
    unlocks_units: tuple[str, ...] = ()  # unit types, which the team cannot train until then
    unlocks_buildings: tuple[str, ...] = ()  # building types, likewise


def require_tree(topics: Mapping[str, Topic], key: str = "research") -> None:
    """Refuse a child that is no topic, and a cycle."""
    for name, topic in topics.items():
        for child in topic.children:
            require_known(f"{key}.{name}.children", child, topics, "topic")
    try:
        graphlib.TopologicalSorter({name: topic.children for name, topic in topics.items()}).prepare()
    except graphlib.CycleError as error:
        cycle = " > ".join(reversed(error.args[1]))
        raise Problem(key, f"these topics form a cycle: {cycle}", "Remove one of those links") from None
