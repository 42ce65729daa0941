import json
import random
import re

import pytest

from benchmarks.spoken_orders import POINTER, REPORTED, SITUATION, TUNING, named, outcome, village
from build import ROOT
from rts_addon.core import Move, Problem, Research, Target, Use
from rts_addon.core.base.schema import encode
from rts_addon.core.language import Situation, hint_for, phrases, understand
from tests.core.scenes import factory, run, unit, world_of


@pytest.fixture(scope="module")
def world():
    return village()


def obey(world, text, **situation):
    understood = understand(text, world, Situation(**situation))
    for order in understood.orders:
        world.give(order)
    return understood


MORE = {
    "SELECT, all the WORKER!!": "select Workers",
    "selct all wrokers": "select Workers",
    "stpo": "Workers stop",
    "stop, stop!": "Workers stop",
    "gob lins chop the three": "Goblins > Tree.003",
    "group to attacked the gaint": "Soldiers > Giant",
    "go their": "Workers move pointer",
    "get would": "Workers > Tree",
    "um, could you please move the archers over there now, thanks": "Archers move pointer",
    "chop Tree.003": "Workers > Tree.003",
    "chop tree zero zero one": "Workers > Tree.001",
    "select workers 1 and 2": "select Worker.001+Worker.002",
    "select two workers": "select Worker.002+Worker.003",
    "select the red team": "select Giant",
    "select all except the workers and the wagon": "select Soldiers+Archers+Healer+Elder",
    "also select the archers": "select Workers+Archers",
    "deselect worker zero": "select Worker.001+Worker.002+Worker.003",
    "add the archers to group 2": "group 2 = Soldiers+Archers",
    "select archers and go there": "Archers move pointer",
    "select archers, then go there": "Archers move pointer",
    "then go there": "Workers then move pointer",
    "go there and form a line": "Workers move pointer line",
    "go there then stop": "Workers move pointer",
    "send the goblins to mine": "Goblins > Gold",
    "go to the mine": "Workers move elsewhere",
    "tell the goblins to get lumber": "Goblins > Tree.003",
    "go to the bridge then get wood": "Workers move Bridge; Workers then > Tree.003",
    "soldiers attack the giant and archers go there": "Soldiers > Giant; Archers move pointer",
    "attack there": "Workers sweep pointer",
    "patrol between the bridge and here": "Workers patrol Bridge pointer",
    "form a single file": "Workers move in place single_file",
    "teleport the elder there": "Elder teleport pointer",
    "healer, heal here": "Healer heal_area pointer",
    "wagon, resume": "resume",
    "archers to the bridge": "Archers move Bridge",
    "archers, over here": "Archers move pointer",
    "guard here": "Workers sweep pointer",
    "guard the wagon": "Workers > Wagon",
    "select the second group": "select Soldiers",
    "first worker, go there": "Worker move pointer",
    "first go there": "Workers move pointer",
    "get back to work": "Workers > Berry_Bush",
    "heal or heal the elder": "Healer heal_unit Elder",
    "form up": "Workers move in place",
    "select every one of the archers": "select Archers",
    "slow down": "slower",
    "step back": "step_back",
    "chop the tree, goblins": "Goblins > Tree.003",
    "chop the tree goblins": "Goblins > Tree.003",
    "attack the giant, group two": "Soldiers > Giant",
    "form a line, archers": "Archers move in place line",
    "form a line over there": "Workers move pointer line",
    "wedge": "Workers move in place wedge",
    "attack the red archers": None,
    "attack enemy archers": None,
}
TALK = (
    "shop|hold on|let's go|take care|thank you|you|okay|I love trees|it stops|that's mine|stop by the shop|"
    "can you stop talking|go to bed|take it|go for it|see you there|one two three|build failed|"
    "use the force|pick one|no, stop|should we attack the giant?|workers don't go there|"
    "top of the line|the giant moved there|anyone there|wait a second|"
    "if they attack, go there|the workers are chopping wood|why did you stop|they attack at dawn|go figure"
)


@pytest.mark.parametrize("table", [TUNING, REPORTED, MORE, dict.fromkeys(TALK.split("|"))])
def test_sentences_come_to_their_orders_and_talk_to_none(world, table):
    assert {text: outcome(text, world) for text in table} == table


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("", "Nothing was said"),
        ("go there and " * 30 + "stop", "too long"),
        ("don't attack", '"dont" is no order'),
        ("attack the dragon", 'does not know "dragon"'),
        ("go to", 'has to follow "to"'),
        ("attack the archers", "no enemy"),
        ("soldiers, chop wood", "no Chop Wood job"),
        ("select enemies", "green or red"),
        ("select nine workers", "there are 4"),
        ("select group 7", "empty"),
        ("chop tree 9", "none in the scene"),
        ("healer, heal", "Heal Area or Heal Unit"),
        ("teleport there", "None of these units has Teleport"),
        ("elder, go to the bridge then teleport here", "cannot be queued"),
        ("research weapons", "needs Tools first"),
    ],
)
def test_a_refusal_says_why(world, text, why):
    with pytest.raises(Problem, match=why):
        understand(text, world, SITUATION)


def test_what_sounds_like_a_remark_is_obeyed_only_if_typed(world):
    assert outcome("the goblins attack the giant", world) == "Goblins > Giant"
    assert outcome("the goblins attack the giant", world, spoken=True) is None


def test_it_needs_a_selection_and_a_pointer_where_the_sentence_leans_on_them(world):
    with pytest.raises(Problem, match="No unit is selected"):
        understand("go there", world, Situation(point=POINTER))
    with pytest.raises(Problem, match="pointer is not on the scene"):
        understand("workers, go there", world)


@pytest.mark.parametrize(
    ("text", "pointed", "expected"),
    [
        ("chop the tree", "Tree.001", "Workers > Tree.001"),
        ("chop the nearest tree", "Tree.001", "Workers > Tree"),
        ("chop the tree", "Gold", "Workers > Tree"),
        ("harvest that", "Gold", "Workers > Gold"),
        ("attack that", "Goblin.002", "Workers > Goblin.002"),
        ("attack that", "Elder", None),
        ("select that", "Soldier.001", "select Soldier.001"),
        ("select those", "Soldier.001", "select Soldiers"),
        ("healer, heal him", "Archer", "Healer heal_unit Archer"),
        ("go there", "Tree", "Workers move pointer"),
    ],
)
def test_the_pointer_decides(world, text, pointed, expected):
    assert outcome(text, world, Situation(named("Worker"), point=POINTER, pointed=pointed)) == expected


@pytest.mark.parametrize(
    "text", ["workers, go to 5, -3.5", "Move the workers to (5.0,-3.5).", "workers to 5 -3.5"]
)
def test_a_place_can_be_given_by_its_coordinates(world, text):
    assert understand(text, world).orders[0].move == (5, -3.5)


def test_a_name_in_the_singular_is_that_unit_before_it_is_a_type():
    world = world_of(unit("Giant", type="giant", team="red"), unit("Imp", 5, type="giant"))
    assert understand("select the giant", world).selection == ("Giant",)
    assert understand("select all giants", world).selection == ("Imp",)


def test_units_are_called_by_the_name_that_they_share():
    world = world_of(*(unit(f"Imp.00{n}", 2 * n, type="giant") for n in range(3)))
    assert understand("select the imps", world).sentence == "Select 3 units (Imp)"


def test_the_job_that_is_named_comes_before_a_nearer_one_like_it():
    chunk = {"id": "Wood", "job": "gather", "resource": "wood", "position": [2, 0]}
    tree = {"id": "Oak", "job": "chop_wood", "position": [9, 0]}
    world = world_of(unit("Bob"), factories=[chunk, tree], stores=[{"id": "Camp", "position": [-5, 0]}])
    assert understand("bob, chop wood", world).orders[0].target == "Oak"
    assert understand("bob, get wood", world).orders[0].target == "Wood"


def test_the_vocabulary_is_that_of_the_scene():
    world = world_of(
        unit("Åsa", type="shield_maiden"),
        unit("Bjørn", 2, type="guard"),
        unit("Bjørn_Junior", 4),
        unit("Воин", 6),
        unit("DireWolf.001", 0, 30, team="Wild Things"),
        unit("Goblin_Archer.001", 5, 30, team="red"),
        unit("Goblin.001", 9, 30, team="red"),
        unit("Hans", 8),
        unit("Hanz", 10),
        unit_types={"shield_maiden": {"abilities": ["war_cry"]}, "guard": {}},
        abilities={"war_cry": {"target": "self", "effects": [{"kind": "heal", "amount": 1}]}},
        job_types={"shear": {"result": "resource in hand", "resource": "wool"}},
        factories=[factory("Sheep", "shear"), factory("Oak", x=-9)],
        research={"armour_2": {"label": "Steel Plate"}},
    )
    scenery = {"Well": (1.0, 9.0), "North Gate": (0.0, 20.0), "South Gate": (0.0, -20.0)}

    def said(text):
        return understand(text, world, Situation(["Åsa"], scenery=scenery))

    selections = {
        "asa": "Åsa",
        "shield maidens": "Åsa",
        "Bjorn": "Bjørn",
        "the guard": "Bjørn",
        "ВОИН": "Воин",
    }
    selections |= {"dire wolves": "DireWolf.001", "wild things": "DireWolf.001", "goblin 1": "Goblin.001"}
    for text, name in (selections | {"goblin archer one": "Goblin_Archer.001"}).items():
        assert said(f"select {text}").selection == (name,)
    assert said("get wool").orders == said("shear the sheep").orders == (Target(("Åsa",), "Sheep"),)
    assert said("chop the tree").orders == (Target(("Åsa",), "Oak"),)
    assert said("well, guard, go to the well").orders == (Move(("Bjørn",), (1, 9)),)
    assert said("warcry").orders == (Use(("Åsa",), "war_cry"),)
    assert (
        said("research steel plates").orders == said("research armour two").orders == (Research("armour_2"),)
    )
    with pytest.raises(Problem, match="North Gate or South Gate"):
        said("go to the gate")
    with pytest.raises(Problem, match="could be"):
        said("select hanx")
    assert "Shield Maidens" in hint_for(world) and "War Cry" in hint_for(world)


def test_the_orders_play_out_and_the_words_follow_the_game():
    world = village()
    obey(world, "worker one, get wood")
    obey(world, "soldiers, go home")
    obey(world, "research tools")
    run(world, 1)
    assert "Worker.001" not in obey(world, "select idle workers").selection
    assert obey(world, "cancel research").orders == (Research("tools", cancel=True),)
    events = run(world, 30)
    assert world.stock["blue"]["wood"] > 100
    assert not [event for event in events if event.kind == "problem"]
    assert world.unit("Soldier").position[1] < -4
    world.units.alive[world.units.row["Giant"]] = False
    with pytest.raises(Problem, match="not any more"):
        obey(world, "archers, attack the giant")


def test_an_army_is_one_name():
    world = world_of(*(unit(f"Orc.001#{n}", n % 50 - 25, n // 50 - 20, radius=0.3) for n in range(2000)))
    assert len(obey(world, "orcs, go there", point=POINTER).orders[0].units) == 2000
    assert len(obey(world, "select Orc.001").selection) == 2000
    assert obey(world, "select Orc.001#1234").selection == ("Orc.001#1234",)


def test_any_jumble_of_its_words_is_a_problem_or_orders_that_the_world_accepts():
    world, chance = village(), random.Random(1)
    words = [listed[0] for listed in phrases.FIXED.values()] + re.findall(r"\w+", " ".join(TUNING))
    accepted = 0
    for _ in range(600):
        pointed = chance.choice([None, "Tree", "Giant", "Elder", "Camp", "Bridge", "gone"])
        situation = {"selection": chance.choice([(), ("gone",), named("Worker"), ("Healer", "Elder")])}
        try:
            text = " ".join(chance.choices(words, k=chance.randint(1, 3)))
            understood = obey(world, text, pointed=pointed, scenery=SITUATION.scenery, **situation)
        except Problem as problem:
            assert not problem.subject.startswith("order")
        else:
            accepted += bool(json.dumps(encode(understood.orders), allow_nan=False) != "[]")
    assert accepted > 5


def test_the_documented_sentences_are_understood(world):
    """Those about buildings need another scene, and are in test_building_orders.py."""
    page = (ROOT / "docs" / "hands-free.md").read_text("utf-8")
    table = page.split("| To |")[1].split("\n\n")[0]
    sentences = re.findall(r"`([^`]+)`", re.sub(r"\| Train and build.*", "", table))
    assert len(sentences) > 30 and [text for text in sentences if not outcome(text, world)] == []


def test_an_army_is_named_as_a_whole_or_by_member_and_marches_on_another():
    armies = (("Pike", -30, "blue"), ("Goblin.001", 30, "red"))
    units = [
        unit(f"{name}#{n}", x + n % 8 * 2, n // 8 * 2, team=team)
        for name, x, team in armies
        for n in range(64)
    ]
    world = world_of(*units)
    (order,) = understand("pikes attack the goblins", world).orders
    assert (len(order.units), order.move, order.attack) == (64, (37, 7), True)
    (order,) = understand("pike 7 attack goblin 12", world).orders
    assert (order.units, order.target) == (("Pike#7",), "Goblin.001#12")
