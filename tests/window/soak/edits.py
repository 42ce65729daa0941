"""What a user does to the scene, during a play or not. Each is one undo step, and goes into the ledger."""

import bpy

from tests.window.soak.ledger import BOOKKEEPING

NOT_SET_AT_RANDOM = {*BOOKKEEPING, "role", "count", "rules_made"}
MOST_OBJECTS_ADDED = 12


def change_a_setting(soak):
    obj, scene, chance = soak.any_object(), bpy.context.scene.rts, soak.chance
    owners = [obj.rts, obj.rts.army, obj.rts.unit_type, scene, scene.movement, scene.overlays, scene.detail]
    owner = chance.choice([owner for owner in owners if owner])
    described = chance.choice([each for each in owner.bl_rna.properties if _is_simple(each)])
    key = described.identifier
    if described.type == "ENUM":
        value = chance.choice(described.enum_items.keys())
    elif described.type == "BOOLEAN":
        value = not getattr(owner, key)
    else:
        value = (getattr(owner, key) or 1) * chance.choice([0.5, 0.8, 1.5])
        value = type(getattr(owner, key))(min(max(value, described.soft_min), described.soft_max))
    soak.tell(f"{obj.name}: {owner.bl_rna.identifier}.{key} = {value}")
    with soak.ledger.edit(aspects={"settings", "type"}):
        setattr(owner, key, value)
    yield from soak.operate(bpy.ops.ed.undo_push, message=key)


def _is_simple(described):
    plain = described.type in ("INT", "FLOAT", "BOOLEAN") and not described.is_array
    plain |= described.type == "ENUM" and bool(described.enum_items) and not described.is_enum_flag
    return plain and described.is_runtime and described.identifier not in NOT_SET_AT_RANDOM


def _drag_with(soak, operator, **arguments):
    start = soak.any_pixel()
    yield from soak.user.move(start)
    with soak.user.in_viewport():
        operator("INVOKE_DEFAULT", True, **arguments)
    end = start[0] + soak.chance.randint(-40, 40), start[1] + soak.chance.randint(-40, 40)
    yield from soak.user.move(end)
    yield from soak.user.click(end)


def move(soak):
    """A unit is hidden during play, and so is moved by its fields."""
    obj = soak.any_object()
    with soak.ledger.edit({obj.name}, {"matrix"}):
        if obj.visible_get():
            soak.select(obj)
            yield from _drag_with(soak, bpy.ops.transform.translate, constraint_axis=(True, True, False))
        else:
            obj.location.x += soak.chance.uniform(-2, 2)
            yield from soak.operate(bpy.ops.ed.undo_push, message="Location")


def duplicate(soak):
    obj = soak.any_object()
    if obj.visible_get() and len(soak.objects()) < soak.objects_at_first + MOST_OBJECTS_ADDED:
        soak.select(obj, *obj.children_recursive)
        names, others = set(), set(bpy.data.objects)
        with soak.ledger.edit(names):
            flat = {"constraint_axis": (True, True, False)}
            yield from _drag_with(soak, bpy.ops.object.duplicate_move, TRANSFORM_OT_translate=flat)
            names |= {copy.name for copy in set(bpy.data.objects) - others}
        assert names


def delete(soak):
    """As in the viewport if it shows, and else as in the Outliner."""
    if (obj := soak.any_object()).rts.role == "UNIT" and len(soak.objects("UNIT")) <= 2:
        return
    family = [obj, *obj.children_recursive]
    names = {member.name for member in family}
    soak.selection -= names
    with soak.ledger.edit(names):
        if all(member.visible_get() for member in family):
            soak.select(*family)
            yield from soak.user.key("DEL", soak.any_pixel())
        else:
            bpy.data.batch_remove(family)
            yield from soak.operate(bpy.ops.ed.undo_push, message="Delete")
    assert not names & set(bpy.context.scene.objects.keys())


def rename(soak):
    obj = soak.any_object()
    old, new = obj.name, f"{soak.chance.choice(['Åsa', 'a#1', 'old tree', '1'])} {soak.steps}"
    with soak.ledger.edit({old, new, *(child.name for child in obj.children)}):
        obj.name = new
    soak.selection = {new if name == old else name for name in soak.selection}
    yield from soak.operate(bpy.ops.ed.undo_push, message="Rename")


def tag(soak):
    obj, role = soak.any_object(), soak.chance.choice(["UNIT", "FACTORY", "STORE", "OBSTACLE", "NONE"])
    if obj.visible_get() and (obj.rts.role != "UNIT" or len(soak.objects("UNIT")) > 2):
        job = soak.chance.choice(["CHOP_WOOD", "MINE", "GATHER", "BUILD", "ATTACK"])
        soak.select(obj)
        with soak.ledger.edit({obj.name}, {"settings", "type"}):
            yield from soak.operate(bpy.ops.rts.tag, role=role, job=job)


def spawn(soak):
    """During play the button acts on the units that are selected in the game."""
    if not soak.user.playing:
        soak.select(soak.any_object("UNIT"))
    with soak.ledger.edit({obj.name for obj in soak.objects("UNIT")}, {"settings"}):
        yield from soak.operate(bpy.ops.rts.spawn, count=soak.chance.choice([0, 1, 7, 40, 150]))


def set_up(soak):
    with soak.ledger.edit(aspects={"settings", "type"}):
        yield from soak.operate(bpy.ops.rts.set_up_scene)


def bake(soak):
    with soak.ledger.edit(aspects=()):
        if soak.chance.random() < 0.7:
            yield from soak.operate(bpy.ops.rts.bake, seconds=0.5)
        else:
            yield from soak.operate(bpy.ops.rts.remove_bake)
