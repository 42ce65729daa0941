"""Proxies play curves on enum properties, and ignore those that they have nothing for."""

import bpy
import pytest

from tests.blender.support.making import (
    action,
    add_move,
    baked,
    play,
    puppet,
    rig,
    select,
    tag,
)


@pytest.mark.parametrize("poses", ["STRIPS", "KEYS"])
def test_curves_on_enum_properties_play_and_bake(poses):
    arm, paths = 'pose.bones["arm"]', ('.constraints["Aim"].track_axis', '["hand"]', ".rotation_mode")
    keys = [(1, 2), (25, 2)]
    action("Idle", {(arm + path, 0): keys for path in (*paths, ".scale")})
    hero = rig("Hero")
    owner = hero.pose.bones["arm"]
    owner.constraints.new("DAMPED_TRACK").name = "Aim"
    owner["hand"] = 0
    owner.id_properties_ui("hand").update(items=[(name, name, "") for name in "ABC"])
    add_move(tag("UNIT", hero), (0, 0))
    bpy.context.scene.rts.takes[0].bake_poses = poses
    play(5)
    wanted = ["TRACK_Z", "C", "XZY"]
    assert [puppet("Hero").objects[0].path_resolve(arm + path) for path in paths] == wanted
    bpy.ops.rts.bake(seconds=1)
    bpy.context.scene.frame_set(9)
    assert [baked("Hero").children[0].path_resolve(arm + path) for path in paths] == wanted
    assert [hero.path_resolve(arm + path) for path in paths] == ["TRACK_Y", "A", "QUATERNION"]


CHANGES = {
    "missing": lambda obj, owner: owner.__delitem__("dust"),
    "longer": lambda obj, owner: owner.__setitem__("dust", [0.0] * 5),
    "scalar": lambda obj, owner: owner.__setitem__("dust", 0),
    "text": lambda obj, owner: owner.__setitem__("dust", "none"),
    "constraint": lambda obj, owner: obj.pose.bones["arm"].constraints.remove(
        obj.pose.bones["arm"].constraints[0]
    ),
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize(("odd", "on_bone"), [("A", False), ("B", True)])
def test_a_copy_ignores_the_curves_that_it_has_nothing_for(change, odd, on_bone):
    prefix, keys = 'pose.bones["arm"]' * on_bone, [(1, 0.5), (25, 0.5)]
    influence = 'pose.bones["arm"].constraints["Limit"].influence'
    action(
        "Idle", {(f'{prefix}["dust"]', 1): keys, (influence, 0): keys, ('pose.bones["arm"].scale', 0): keys}
    )
    rigs = {name: rig(name, 4 * index) for index, name in enumerate("AB")}

    def owner(obj):
        return obj.pose.bones["arm"] if on_bone else obj

    for number, obj in enumerate(rigs.values()):
        obj.children[0].name = f"Skin.00{number + 1}"
        owner(obj)["dust"] = [0.0, 0.0]
        obj.pose.bones["arm"].constraints.new("LIMIT_SCALE").name = "Limit"
    tag("UNIT", *rigs.values())
    rigs["B"].rts.unit_type = rigs["A"].rts.unit_type
    CHANGES[change](rigs[odd], owner(rigs[odd]))
    play(5)
    whole = puppet("B" if odd == "A" else "A").objects[0]
    assert (owner(whole)["dust"][1], whole.path_resolve(influence)) == (0.5, 0.5)
    owner(rigs[odd])["dust"] = [0.0, 0.0]  # which its proxy still lacks
    rigs[odd].update_tag()
    assert bpy.ops.rts.step(ticks=5) == {"FINISHED"}
    bpy.ops.rts.stop()
    CHANGES["missing"](rigs[odd], owner(rigs[odd]))
    assert bpy.ops.rts.bake(seconds=1) == {"FINISHED"}
    select(rigs[odd])
    assert bpy.ops.rts.audition(state="idle") == bpy.ops.rts.step() == {"FINISHED"}
