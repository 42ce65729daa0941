"""Allies are friends, neutrals are left alone, and both can change during play."""

from rts_addon.core import Move, Skill, Target, Unit, UnitType, Use, build_world
from rts_addon.core.scenario.orders import Edit, LevelEdit

ALLIED = [["blue", "Green"]]


def duel(other="green", kind="soldier", **keys):
    return build_world(Unit("ada", (0, 0), kind), Unit("bo", (4, 0), kind, other), **keys)


def test_alliances_do_not_chain_and_a_neutral_is_neither_friend_nor_enemy():
    teams = ("blue", "green", "red", "deer")
    cast = [Unit(team, (2 * n, 0), team=team) for n, team in enumerate(teams)]
    world = build_world(*cast, alliances=[*ALLIED, ["green", "red"]], neutral=["deer"])
    assert [world.relation("Blue", team) for team in teams] == ["friend", "friend", "enemy", "neutral"]
    seen = world.inspect("blue")
    assert (seen.friends, seen.enemies) == (("green",), ("red",))


def test_allies_do_not_fight_even_when_ordered():
    assert duel().run(3).of("health")
    assert not duel(alliances=ALLIED, orders=[Target(("ada",), "bo")]).run(3).of("health")


def test_allies_are_healed_and_followed():
    cast = (
        Unit("ada", (0, 0), "healer"),
        Unit("bo", (3, 0), team="green", health_share=0.5, offers=("follow",)),
    )
    world = build_world(*cast, alliances=ALLIED, orders=[Use(("ada",), "heal_unit", on="bo")])
    assert world.run(3).of("health", "bo").total > 0
    world.give(Target(("ada",), "bo"))
    world.give(Move(("bo",), (15, 0)))
    world.run(7)
    assert world.unit("ada").position[0] > 10
    world.give(Edit(LevelEdit(alliances=(), neutral=("green",))))
    world.run(0.2)
    assert world.inspect("ada").doing == "Idle"


def test_an_ally_answers_an_attack_that_it_does_not_see():
    cast = (
        Unit("ada", (0, 0), damage=0),
        Unit("bo", (-3, 0), team="green"),
        Unit("cy", (9, 0), team="red", range=10),
    )
    world = build_world(*cast, alliances=ALLIED, orders=[Target(("cy",), "ada")])
    assert world.run(8).of("health", "cy")


def test_a_neutral_is_attacked_only_by_order_and_then_defends_itself():
    world = duel("deer", neutral=["deer"], orders=[Move(("ada",), (8, 2), attack=True)])
    assert not world.run(4).of("health")
    world.give(Target(("ada",), "bo"))
    assert {event.subject for event in world.run(5).of("health")} == {"ada", "bo"}


def test_a_blast_spares_allies_and_neutrals():
    around = [Unit(team, (2, n - 1), team=team, damage=0) for n, team in enumerate(("green", "red", "deer"))]
    types = {"ogre": UnitType(skills=(Skill(radius=5, cooldown=0),))}
    world = build_world(
        Unit("ada", (0, 0), "ogre"), *around, unit_types=types, alliances=ALLIED, neutral=["deer"]
    )
    assert {event.subject for event in world.run(3).of("health")} == {"red"}


def test_an_edit_makes_peace_and_war():
    for peace in (LevelEdit(alliances=(("blue", "green"),)), LevelEdit(neutral=("green",))):
        world = duel(kind="archer")
        world.run_until(lambda world=world: len(world.render_state().shots.id))
        world.give(Edit(peace))
        assert not world.run(3).of("health")
        world.give(Edit(LevelEdit(alliances=(), neutral=())))
        assert world.run(3).of("health")
