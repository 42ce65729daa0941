"""Every declared unit stat and kind of effect reaches Blender's properties, export, import and presets."""

from dataclasses import fields, replace
from typing import get_args

import bpy
import pytest
from bl_ext.user_default.rts_preview.bridge.authoring.preset_scale import scaled
from bl_ext.user_default.rts_preview.core.scenario.entities import UnitType
from bl_ext.user_default.rts_preview.core.scenario.rules.effects import EFFECT_KINDS, Effect
from bl_ext.user_default.rts_preview.core.scenario.rules.stats import (
    UNIT_STATS,
    UPGRADABLE_STATS,
    Quantity,
    StatSection,
)
from bl_ext.user_default.rts_preview.core.state.units import Units
from bl_ext.user_default.rts_preview.ui.drawing import icons
from bl_ext.user_default.rts_preview.ui.properties.common.stats import stat_property

from tests.blender.support.making import box, entry, exported, fill, ground, rule, tag

VALUES = {name: min(index + 2, stat.highest) for index, (name, stat) in enumerate(UNIT_STATS.items())}


def exported_twice(folder):
    """The scene's scenario, and that of the scene which is imported from it."""
    first = exported(folder)
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.rts.import_scenario(filepath=str(folder / "exported.json"))
    return first, exported(folder)


def test_every_number_of_a_unit_type_is_a_whole_declaration():
    numbers = {each.name for each in fields(UnitType) if type(each.default) in (int, float)}
    assert numbers - UNIT_STATS.keys() == {"scale"}  # which is measured, and never typed
    for stat in UNIT_STATS.values():
        assert stat.quantity in get_args(Quantity) and stat.section in get_args(StatSection)
        assert stat.label and stat.description and (stat.is_spatial or not stat.from_size)


def test_upgrades_keep_the_numbers_that_files_store():
    items = entry(rule("RESEARCH", "Drill").upgrades).bl_rna.properties["figure"].enum_items
    stored = "SPEED HEALTH DAMAGE VISION RANGE COOLDOWN CAPACITY"
    assert [items[name].value for name in stored.split()] == list(range(7))
    assert len({item.value for item in items}) == len(UPGRADABLE_STATS)


def test_every_stat_survives_export_and_import_and_reaches_the_game(tmp_path):
    ground()
    fill(tag("UNIT", box("A")).rts.unit_type, attack="RANGED", **VALUES)
    for scenario in exported_twice(tmp_path):
        stats = Units(scenario.units, scenario.unit_types).stats
        assert {name: values[0] for name, values in stats.items()} == VALUES


def test_a_property_stops_at_the_upper_limit_of_its_stat():
    def upper_limit(**declared):
        return stat_property(replace(UNIT_STATS["damage"], **declared)).keywords["max"]

    assert upper_limit(quantity="share") == 1
    assert [upper_limit(quantity=quantity, highest=0.5) for quantity in ("share", "length")] == [0.5, 0.5]
    assert upper_limit(quantity="count", highest=7) == 7


def test_every_kind_of_effect_names_an_icon_that_the_overlay_has():
    assert {kind.icon for kind in EFFECT_KINDS.values()} <= icons.SEGMENTS.keys()


def test_a_preset_scales_exactly_the_spatial_stats():
    doubled = {name: 2 * VALUES[name] for name, stat in UNIT_STATS.items() if stat.is_spatial}
    assert scaled(UnitType(**VALUES), 2) == replace(UnitType(**VALUES), **doubled)


@pytest.mark.parametrize("name", EFFECT_KINDS)
def test_every_kind_of_effect_survives_export_and_import(name, tmp_path):
    ground()
    tag("UNIT", box("A"))
    kind = EFFECT_KINDS[name]
    values = {key: kind.factor.low if key == "factor" else 0.25 for key in kind.fields}
    effect = fill(rule("ABILITIES", "Trick").effects[0], kind=name.upper(), **values)
    assert effect.bl_rna.properties["kind"].enum_items[effect.kind].value == kind.number
    for scenario in exported_twice(tmp_path):
        assert scenario.abilities["trick"].effects == (Effect(name, **values),)
