"""A small level with a building, a building type, a spawn point, an area, a gate and triggers."""

import bpy

from tests.blender.support.making import box, empty, entry, fill, ground, rule, tag


def outpost():
    """Blue's hall trains guards, of which there is only a hidden model. Red comes from the west."""
    settings = bpy.context.scene.rts
    ground()
    tag("UNIT", box("Worker", 4, -4))
    guard = fill(tag("UNIT", box("Guard", 0, -40, size=(1, 0.8, 2.2))).rts, is_model=True).unit_type
    fill(guard, train_time=1, jobs=set())
    entry(guard.cost, name="food", amount=10)
    bpy.data.objects["Guard"].hide_set(True)
    tree = tag("FACTORY", box("Tree", 9, 5), job="CHOP_WOOD")
    hall = fill(tag("BUILDING", box("Hall", size=(5, 3, 4))).rts, health=400, store=True)
    hall.id_data.rotation_euler.z = 0.5
    entry(hall.trains, unit_type=guard)
    hall.rally_target.obj = tree
    hut = fill(tag("BUILDING", box("Hut", 10, -40, size=(2, 3, 3))).rts, is_model=True, build_time=1)
    entry(hut.cost, name="wood", amount=5)
    entry(hut.trains, name="guard")
    hut.id_data.hide_set(True)
    camp = tag("SPAWN_POINT", empty("Camp", location=(-25, 0, 0)))
    fill(camp.rts, team="red", unit_type=guard, count=2, time=1, rally=(-12, 0))
    ford = tag("AREA", empty("Ford", location=(-20, 0, 0), empty_display_type="CUBE", scale=(2, 6, 1)))
    gate = tag("OBSTACLE", box("Gate", 0, 12, size=(4, 1, 3)))
    for resource in ("food", "wood"):
        entry(settings.stock, team="blue", name=resource, amount=100)
    rule("RESEARCH", "Drill", time=0.5)
    entry(hall.researches, name="Drill")

    alarm = rule("TRIGGERS", "Alarm")
    entry(alarm.when, kind="ENTER", enter=ford, team="red", unit_type=guard)
    entry(alarm.then, kind="MESSAGE", message="They come")
    entry(alarm.then, kind="OPEN").open.obj = gate
    relief = entry(alarm.then, kind="ORDER").order
    fill(relief, command="SPAWN", unit_type=guard, id="relief", team="green", count=2)
    relief.points[0].point = (0, 20)
    fill(entry(alarm.then, kind="ORDER").order, command="MOVE", point=(0, 6.1))
    victory = rule("TRIGGERS", "Victory")
    entry(victory.when, kind="TIME", time=1, after="Alarm")
    fill(entry(victory.when, kind="COUNT", at_least=2).count.group, typed="relief")
    entry(victory.then, kind="WINNER", winner="blue")
    alliance = settings.alliances.add()
    for team in ("blue", "green"):
        entry(alliance.teams, name=team)
    return settings
