"""A small level in which every setting of the game has a value of its own."""

import bpy

from tests.blender.support.making import box, curve, entry, fill, ground, rule, select, tag


def village():
    ground()
    settings = fill(bpy.context.scene.rts, obstacles_block_sight=True)
    entry(settings.stock, team="blue", name="Wood", amount=50)
    rule("JOB_TYPES", "Dig Bait", result="Bait in hand", state="mine")
    angle = rule("JOB_TYPES", "Angle", resource="Trout", state="harvest", pace=0.8)
    entry(angle.needs, name="bait in hand")
    entry(angle.uses_up, name="bait in hand")
    entry(angle.cost, name="wood", amount=1)
    frost = rule(
        "ABILITIES", "Frost", target="AREA", affects="ENEMIES", hotkey="F", cooldown=4, everyone=True
    )
    fill(frost, range=7, radius=2.5, state="skill").effects[0].amount = 12
    entry(frost.effects, kind="SLOW", factor=0.25, seconds=2)
    rule("FORMATIONS", "Pairs", shape="COLUMN", files=2, use_spacing=True, spacing=1.1)

    worker = tag("UNIT", box("Worker", -4))
    fill(worker.rts, health_share=0.5, stance="PASSIVE")
    archer = tag("UNIT", box("Archer", -4, 4))
    bpy.ops.rts.new_unit_type()
    bow = fill(archer.rts.unit_type, name="Bowman", jobs=set(), attack="RANGED", range=6, projectile_speed=11)
    fill(
        bow,
        cooldown=1.5,
        fires_on_the_move=True,
        walks_through_friends=True,
        stance="HOLD",
        projectile=box("Arrow", 40, size=(1, 0.1, 0.1)),
    )
    entry(bow.effects, kind="DAMAGE_OVER_TIME", amount=2, seconds=4)
    entry(entry(bow.skills, state="volley", damage=30, stun=0.5, cooldown=7, radius=2).effects, kind="SLOW")
    entry(bow.offers, name="Repair")
    for name in ("Frost", "Teleport"):
        entry(bow.abilities, name=name)
    select(archer)
    bpy.ops.rts.take_job(job="Build")
    tag("FACTORY", box("Elder", -8, 4), job="FOLLOW")
    tag("FACTORY", box("Raider", 25, 25), job="ATTACK")
    cart = tag("CARAVAN", box("Cart", -10, -10, size=(2, 3, 2)))
    fill(cart.rts, navigation_range=70, route=curve("Road", "POLY", [(-10, -10), (10, -10), (10, -20)], True))

    tag("STORE", box("Barn", -8, size=(2, 2, 2)))
    tree = tag("FACTORY", box("Tree", 4, 6), job="CHOP_WOOD")
    fill(tree.rts, amount=40, per_stroke=4, places=2, drops_chunks=True, resource_name="Oak")
    fill(tree.rts, leaves=box("Stump", 42), chunk_object=box("Log", 44))
    fill(tag("FACTORY", box("Nugget", 0, -4), job="GATHER").rts, resource="OTHER", resource_name="gold")
    entry(fill(tag("FACTORY", box("Hut", 0, 8), job="BUILD").rts, use_cost=True).cost, name="wood", amount=7)
    tag("FACTORY", box("Ruin", 8, 8), job="REPAIR")
    tag("FACTORY", box("Mud", 2, -2), job="DIG_BAIT")
    fill(tag("FACTORY", box("Pond", 4), job="ANGLE").rts, amount=5)

    entry(rule("RESEARCH", "Tools", time=1).cost, name="wood", amount=5)
    bpy.ops.rts.add_rule(kind="RESEARCH", name="Ice", parent="Tools")
    entry(settings.research["Ice"].unlocks, name="Frost")
    upgrade = entry(settings.research["Tools"].upgrades, figure="DAMAGE", factor=2, add=1)
    entry(upgrade.unit_types, unit_type=bow)
    select(archer)
    return settings
