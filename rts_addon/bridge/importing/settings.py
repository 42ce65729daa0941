"""Gives a new scene a scenario's settings, stock and teams, and those of its rules that name no object."""

from typing import Any

from bpy.types import Scene

from ...core.base.known_names import label_of
from ...core.scenario.scenario import Scenario
from ..storage import to_properties
from ..storage.rule_names import key_of
from ..takes.takes import FILE_FORMAT

_LARGEST_INTEGER = 2**31 - 1


def store_settings(scene: Scene, scenario: Scenario) -> None:
    settings = scene.rts
    settings.file_format, settings.seed = FILE_FORMAT, min(scenario.seed, _LARGEST_INTEGER)
    for key, value in vars(scenario.movement).items():
        setattr(settings.movement, key, value.upper() if isinstance(value, str) else value)
    settings.slope_limit = scenario.navigation.slope_limit
    step = scenario.navigation.step_height
    settings.step_height = 0 if step is None else max(step, 1e-6)
    settings.strict_range = scenario.navigation.strict_range
    settings.obstacles_block_sight = scenario.perception.obstacles_block_sight
    for team, stock in scenario.stock.items():
        for resource, amount in stock.items():
            entry = settings.stock.add()
            entry.team, entry.name, entry.amount = team, resource, amount
    for teams in scenario.alliances:
        to_properties.store_names(settings.alliances.add().teams, teams)
    to_properties.store_names(settings.neutral, scenario.neutral)
    for kind in ("job_types", "abilities", "formations"):
        for key, record in getattr(scenario, kind).items():
            to_properties.store_rule(scene, kind, rule_name(key, record), record)


def rule_name(key: str, record: Any) -> str:
    """Return a rule's name in the scene: its label, unless another key would follow from that."""
    return label_of(key, record if key_of(label_of(key, record)) == key_of(key) else None)
