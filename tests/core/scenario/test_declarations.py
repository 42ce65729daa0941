"""The tables of effect kinds and order handlers are complete, and keep the numbers that files store."""

import shutil
import subprocess
import sys
from dataclasses import dataclass, fields
from typing import get_args

import pytest

from build import PACKAGE, ROOT
from rts_addon.core import Effect, Move, Patrol, Stop, Target
from rts_addon.core.scenario.animation.conditions import BIT, CONDITION_BITS
from rts_addon.core.scenario.orders import Order
from rts_addon.core.scenario.rules import effects
from rts_addon.core.scenario.rules.effects import EFFECT_KINDS, STATUS_KINDS
from rts_addon.core.state.activity import Activity
from rts_addon.core.systems.combat.health import PendingHit
from rts_addon.core.systems.orders.dispatch import ORDER_HANDLERS
from tests.core.scenes import CAMP, factory, unit, world_of

NEW_ROW = """
    "regeneration": StatusKind(
        number=99, label="Regeneration", description="", summary="", fields=("amount", "seconds"),
        intent="help", icon="heal", tint=(0, 1, 0), strength="amount",
        pulse=lambda health, victim, amount, source: health.heal(victim, amount, source),
        condition=StatusCondition("mending", 14, ""),
    ),
"""
PLAY_WITH_NEW_ROW = """
from rts_addon.core import Use, World, parse_scenario
from rts_addon.core.scenario.scenario import FORMAT
effect = {"kind": "regeneration", "amount": 4, "seconds": 2.5}
transitions = [{"target": "idle"}, {"target": "stunned", "when": ["mending"]}]
world = World(parse_scenario({
    "format": FORMAT,
    "terrain": {"bounds": [[-9, -9], [9, 9]]},
    "units": [{"id": "ada", "position": [0, 0], "type": "troll", "health_share": 0.5}],
    "unit_types": {"troll": {"abilities": ["mend"], "transitions": transitions}},
    "abilities": {"mend": {"target": "self", "effects": [effect]}},
}))
world.give(Use(("ada",), "mend"))
world.run(1)
print(*world.inspect("ada").status, world.unit("ada").state)
print(*(event.amount for event in world.run(3).of("health")), world.unit("ada").state)
"""


def test_one_row_makes_a_status_effect(tmp_path):
    shutil.copytree(PACKAGE / "core", tmp_path / "rts_addon/core")
    shutil.copytree(ROOT / "presets", tmp_path / "presets")
    shutil.copy(PACKAGE / "__init__.py", tmp_path / "rts_addon")
    table = tmp_path / (effects.__name__.replace(".", "/") + ".py")
    opening = "EFFECT_KINDS: dict[str, EffectKind] = {"
    table.write_text(table.read_text("utf-8").replace(opening, opening + NEW_ROW), "utf-8")
    said = subprocess.check_output([sys.executable, "-c", PLAY_WITH_NEW_ROW], cwd=tmp_path, text=True)
    assert said.splitlines() == ["regeneration stunned", "4.0 4.0 2.0 idle"]


def test_effect_kinds_keep_the_numbers_that_files_store():
    stored = "damage heal stun slow damage_over_time teleport switch_camera switch_back"
    assert [EFFECT_KINDS[name].number for name in stored.split()] == list(range(8))
    assert len({kind.number for kind in EFFECT_KINDS.values()}) == len(EFFECT_KINDS)


def test_conditions_keep_the_bits_that_files_store():
    stored = "asked moving running loaded working fighting wounded flinching stunned slowed hurting dead"
    assert [BIT[name] for name in stored.split()] == [1 << bit for bit in range(12)]
    assert len(set(BIT.values())) == len(BIT) and max(BIT.values()) < 1 << CONDITION_BITS


def test_an_effect_kind_lists_the_fields_that_it_uses():
    for name, kind in EFFECT_KINDS.items():
        assert set(kind.fields) <= {field.name for field in fields(Effect)}
        assert kind.summary.format(**{key: getattr(Effect(name), key) for key in kind.fields})
    for kind in STATUS_KINDS.values():
        assert {"seconds", kind.strength or "seconds"} <= set(kind.fields)
        assert kind.strength or not kind.scales


def test_an_effect_that_a_hit_cannot_apply_is_an_error():
    world = world_of(unit("ada", 0, 0))
    world.game.health.queue_hits([PendingHit(0, 0, effects=(Effect("teleport"),))])
    with pytest.raises(NotImplementedError, match="teleport"):
        world.step()


def test_every_class_of_order_has_a_handler_and_any_other_is_an_error():
    @dataclass(frozen=True)
    class Dance:
        units: tuple[str, ...]

    assert set(ORDER_HANDLERS) == set(get_args(Order))
    with pytest.raises(NotImplementedError, match="Dance"):
        world_of(unit("ada", 0, 0)).game.step([Dance(("ada",))])


def test_the_activity_is_that_of_the_last_order_until_it_ends():
    world = world_of(unit("ada", 0, 0), factories=[factory()], stores=[CAMP])
    for order, activity in (
        (Target(("ada",), factory()["id"]), Activity.WORK),
        (Patrol(("ada",), ((0, 5),)), Activity.PATROL),
        (Stop(("ada",)), Activity.IDLE),
        (Move(("ada",), (0, 3), attack=True), Activity.ATTACK_MOVE),
        (Move(("ada",), (0, 3)), Activity.MOVE),
    ):
        world.give(order)
        world.step()
        assert world.units.activity[0] == activity
    world.run(4)
    assert world.units.activity[0] == Activity.IDLE
