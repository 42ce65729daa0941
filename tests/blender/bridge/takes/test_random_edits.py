"""Nothing that can be entered in a panel makes Play fail, or a replay differ from the play."""

import random

import bpy
import pytest
from bl_ext.user_default.rts_preview.bridge.storage import preset_files
from bl_ext.user_default.rts_preview.core.scenario.orders import Move, Research, Target, Use
from bl_ext.user_default.rts_preview.core.scenario.rules.job_types import DERIVED
from bl_ext.user_default.rts_preview.ui.play import session

from tests.blender.support.making import exported, play, problems, select
from tests.blender.support.village import village

RULES = ("job_types", "abilities", "formations", "research")
WORDS = [
    *(
        "",
        " ",
        "é/ß",
        "attack",
        "Gather",
        "Build",
        "Follow",
        "Caravan",
        "Repair",
        "own",
        "death",
        "walk",
        "red",
    ),
    *(
        "Frost",
        "Teleport",
        "Angle",
        "Dig Bait",
        "Tools",
        "Ice",
        "Square",
        "wood",
        "bait in hand",
        *sorted(DERIVED),
    ),
]
NOT_IN_THESE_PANELS = {"rna_type", "army", "file_format", "uid", "known_as", "former_names", "role"}
OF_A_SCENE = {*RULES, "stock", "obstacles_block_sight", *(f"{kind}_index" for kind in RULES)}
OF_A_UNIT_TYPE = {
    *("radius", "speed", "vision", "can_move", "health", "damage", "attack", "range", "cooldown", "stance"),
    *("fires_on_the_move", "projectile", "projectile_speed", "effects", "skills", "abilities", "offers"),
    *("capacity", "jobs", "walks_through_friends"),
}


def fields(owner, among=None):
    for described in owner.bl_rna.properties:
        key = described.identifier
        if key not in NOT_IN_THESE_PANELS and described.is_runtime and (among is None or key in among):
            yield owner, described
            for item in getattr(owner, key) if described.type == "COLLECTION" else ():
                yield from fields(item)


def any_value(chance, described):
    if described.type in ("INT", "FLOAT"):
        number = chance.choice([described.hard_min, described.hard_max, 0, 1e-6, 0.3, 1, 2, 7, 40])
        number = int(number) if described.type == "INT" else number
        return [number] * described.array_length if described.is_array else number
    if described.type == "ENUM":
        keys = described.enum_items.keys()
        return set(chance.sample(keys, 2)) if described.is_enum_flag else chance.choice(keys)
    if described.type == "POINTER":
        among = bpy.data.objects if described.fixed_type.identifier == "Object" else bpy.data.node_groups
        return chance.choice([None, *among])
    return chance.choice(WORDS if described.type == "STRING" else [False, True])


def edit(chance, objects):
    obj, scene = chance.choice(objects), bpy.context.scene
    select(obj)
    pools = [fields(scene.rts, OF_A_SCENE), fields(scene.rts, OF_A_SCENE), fields(obj.rts)]
    pools += [fields(obj.rts.unit_type, OF_A_UNIT_TYPE)] * 2 if obj.rts.unit_type else []
    owner, described = chance.choice(list(chance.choice(pools)))
    key, adds = described.identifier, chance.random() < 0.6
    if described.type != "COLLECTION":
        setattr(owner, key, any_value(chance, described))
    elif owner == scene.rts and key in RULES:
        if chance.random() < 0.3:
            bpy.ops.rts.apply_preset(kind=key.upper(), name=chance.choice(sorted(preset_files.files(key))))
        elif adds or not getattr(owner, key):
            bpy.ops.rts.add_rule(kind=key.upper(), name=chance.choice(WORDS))
        else:
            bpy.ops.rts.remove_rule(kind=key.upper(), name=getattr(owner, key)[0].name)
    elif adds or not getattr(owner, key):
        getattr(owner, key).add().name = chance.choice(WORDS)
    else:
        getattr(owner, key).remove(0)


def order(chance, preview):
    preview.take_in_edits()
    world = preview.world
    units, sites = tuple(world.units.ids), [*world.units.ids, *world.sites.factories]
    preview.give(Target(units, chance.choice(sites)))
    preview.give(Use(units, chance.choice(list(world.rules.abilities)), (1, 1), chance.choice(units)))
    preview.give(Move(units[:2], (3, 3), formation=chance.choice(list(world.rules.formations))))
    if topics := list(world.research("blue")):
        preview.give(Research(chance.choice(topics)))


@pytest.mark.parametrize("seed", range(3))
def test_random_edits_before_and_during_play(seed, tmp_path):
    chance = random.Random(seed)
    village()
    objects = [obj for obj in bpy.data.objects if obj.rts.role in ("UNIT", "CARAVAN", "FACTORY")]
    for _ in range(2):
        bpy.ops.rts.play(replay=False)
        preview = session.current.preview
        for _ in range(12):
            for _ in range(6):
                edit(chance, objects)
            order(chance, preview)
            bpy.ops.rts.step(ticks=5)
        assert preview.world.tick == 60 and not session.last_error
        watched = preview.world.state_hash()
        bpy.ops.rts.stop()
        assert play(60).world.state_hash() == watched
        bpy.ops.rts.stop()
        problems()
        assert len(exported(tmp_path).units) == 5
