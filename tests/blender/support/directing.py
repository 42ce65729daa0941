"""The village, with rigged units, and a play in it with every kind of order."""

import bpy
from bl_ext.user_default.rts_preview.core import Move, Patrol, Research, Resume, Stance, Stop, Target, Use

from tests.blender.support.making import action, bone, entry, play, rig, tag
from tests.blender.support.village import village


def rigged_village():
    settings = village()
    action("Walk", {bone("arm", "location", 0): [(1, 0), (9, 1), (17, 0)]})
    swing = action("Chop", {bone("arm", "location", 2): [(1, 0), (8, 1), (19, 0)]})
    swing.pose_markers.new("hit").frame = 8
    feller = tag("UNIT", rig("Feller", x=2))
    feller.location.y = 5
    kind = feller.rts.unit_type
    kind.wiring["walk"].action, kind.wiring["walk"].stride_speed = bpy.data.actions["Walk"], 2
    kind.wiring["chop"].action = swing
    entry(kind.abilities, name="Heal Unit")
    return settings


def direct():
    """Leaves the play running, with 13 orders given."""
    preview, pair = play(), ("Archer", "Worker")
    preview.give(Target(("Feller",), "Tree"))
    while not preview.props.chunks:
        assert preview.world.time < 20
        bpy.ops.rts.step(ticks=10)
    for order in (
        Target(("Worker",), preview.props.chunks[0].id),
        Research("tools"),
        Research("tools", cancel=True),
        Stop(("Cart",)),
        Use(("Feller",), "heal_unit", on="Worker"),
        Use(("Archer",), "teleport", at=(5.1, -3.3)),
        Stance(pair, "defensive"),
        Move(pair, (0.1, -9.3), attack=True, formation="pairs", facing=0.3, width=4.1, speed=1.7),
        Patrol(pair, ((3.3, 1.1), (-4.7, 0.3)), formation="line", queue=True),
        Resume(("Cart",)),
        Target(("Feller",), "Hut"),
        Target(("Elder",), "Cart"),
    ):
        preview.give(order)
        bpy.ops.rts.step(ticks=7)
    return preview
