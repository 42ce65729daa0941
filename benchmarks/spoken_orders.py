"""Test sentences for spoken orders, each with its expected result, and the village in which they are said.

The sentences are model-written and model-labelled. The grammar and the recogniser's hint are tuned on
TUNING. REPORTED is held out for the figures: do not tune on it.
"""

from rts_addon.core import Move, Patrol, Problem, Research, Stance, Stop, Target, Use, World, parse_scenario
from rts_addon.core.language import Situation, understand

UNIT_COUNTS = {"Worker": 4, "Soldier": 3, "Archer": 2, "Healer": 1, "Elder": 1, "Goblin": 3, "Giant": 1}
POINTER = (5.0, -7.0)


def named(stem: str) -> tuple[str, ...]:
    """The ids of all units of one type, numbered as Blender numbers copies."""
    return tuple(f"{stem}.{number:03}" if number else stem for number in range(UNIT_COUNTS[stem]))


def village() -> World:
    units: list[dict[str, object]] = [
        {
            "id": name,
            "type": stem.lower(),
            "team": "red" if stem == "Giant" else "green" if stem == "Goblin" else "blue",
            "position": [2 * number - 4, 30 if stem == "Giant" else -34 if stem == "Goblin" else 2 * rank],
        }
        for rank, stem in enumerate(UNIT_COUNTS)
        for number, name in enumerate(named(stem))
    ]
    units.append({"id": "Wagon", "type": "wagon", "position": [-20, 10], "route": [[-20, 10], [-20, 20]]})
    sites = [
        ("Tree", "chop_wood", 12, 0),
        ("Tree.001", "chop_wood", 25, 5),
        ("Tree.003", "chop_wood", 4, -28),
        ("Berry_Bush", "harvest", -12, -6),
        ("Gold", "mine", 18, 14),
        ("House", "build", -12, 6),
        ("Fence", "repair", -14, -14),
    ]
    scenario = {
        "format": 1,
        "terrain": {"bounds": [[-40, -40], [40, 40]]},
        "unit_types": {"goblin": {}, "wagon": {"caravan_range": 90, "damage": 0, "jobs": []}},
        "units": units,
        "factories": [{"id": name, "job": job, "position": at} for name, job, *at in sites],
        "stores": [{"id": "Camp", "position": [-8, -10]}],
        "research": {"tools": {"children": ["weapons"]}, "herbs": {}, "weapons": {}, "baskets": {}},
        "stock": {"blue": {"wood": 100}},
    }
    return World(parse_scenario(scenario))


SITUATION = Situation(
    selection=named("Worker"),
    groups={1: named("Archer"), 2: named("Soldier")},
    point=POINTER,
    scenery={"Bridge": (20.0, -20.0), "Old Tower": (-25.0, -25.0)},
)


def outcome(text: str, world: World, situation: Situation = SITUATION, spoken: bool = False) -> str | None:
    """What a sentence results in, in the short form of the tables below. None if it is not understood."""
    try:
        understood = understand(text, world, situation, spoken)
    except Problem:
        return None
    told = [f"group {number} = {_describe_units(ids)}" for number, ids in understood.groups.items()]
    told += [_describe_order(order, situation) for order in understood.orders]
    return "; ".join(told) or understood.playback or f"select {_describe_units(understood.selection or ())}"


def _describe_units(ids: tuple[str, ...]) -> str:
    whole = [stem for stem, count in UNIT_COUNTS.items() if count > 1 and {*named(stem)} <= {*ids}]
    rest = [name for name in ids if name.split(".")[0] not in whole]
    return "+".join([*(f"{stem}s" for stem in whole), *rest])


def _describe_order(order: object, situation: Situation) -> str:
    places: dict[tuple[float, ...], str] = {point: name for name, point in situation.scenery.items()}
    places[POINTER] = "pointer"
    match order:
        case Research():
            return f"{'cancel' if order.cancel else 'research'} {order.research}"
        case Stop():
            return f"{_describe_units(order.units)} stop"
        case Stance():
            return f"{_describe_units(order.units)} {order.stance}"
        case Use():
            words = f"{order.ability} {order.on or (order.at and places.get(order.at))}"
            return f"{_describe_units(order.units)} {words}"
        case Target():
            words = f"> {order.target}"
        case Patrol():
            words = "patrol " + " ".join(places.get(point, "elsewhere") for point in order.patrol)
        case Move():
            place = places.get(order.move, "elsewhere" if order.facing is None else "in place")
            words = f"{'sweep' if order.attack else 'move'} {place} {order.formation}".removesuffix(" square")
        case _:
            return type(order).__name__.lower()
    return f"{_describe_units(order.units)} {'then ' * order.queue}{words}"


EVERYONE = "Workers+Soldiers+Archers+Healer+Elder+Wagon"
TUNING: dict[str, str | None] = {
    "Select all workers": "select Workers",
    "Goblins, chop the tree": "Goblins > Tree.003",
    "Group two, attack the giant": "Soldiers > Giant",
    "Form a line": "Workers move in place line",
    "Go there": "Workers move pointer",
    "Stop": "Workers stop",
    "Get wood": "Workers > Tree",
    "Select the idle archers": "select Archers",
    "Soldiers, patrol to the bridge": "Soldiers patrol Bridge",
    "Workers, mine the gold": "Workers > Gold",
    "Research tools": "research tools",
    "Healer, heal the elder": "Healer heal_unit Elder",
    "Archers, hold position": "Archers stop; Archers hold",
    "Build the house, then get food": "Workers > House; Workers then > Berry_Bush",
    "Escort the wagon": "Workers > Wagon",
    "Make this group three": "group 3 = Workers",
    "Attack move to the old tower": "Workers sweep Old Tower",
    "Soldiers, form a wedge": "Soldiers move in place wedge",
    "Elder, teleport here": "Elder teleport pointer",
    "Select worker two": "select Worker.002",
    "Be defensive": "Workers defensive",
    "Group one, follow the elder": "Archers > Elder",
    "Halt": "Workers stop",
    "Harvest the berries": "Workers > Berry_Bush",
    "Don't attack": None,
    "I need to stop by the shop later": None,
    "The goblins attacked the giant": None,
    "What a good move": None,
}
REPORTED: dict[str, str | None] = {
    "Select the soldiers": "select Soldiers",
    "Select all archers": "select Archers",
    "Select everyone": f"select {EVERYONE}",
    "Select group one": "select Archers",
    "Select the healer": "select Healer",
    "Select idle workers": "select Workers",
    "Select soldier one": "select Soldier.001",
    "Select the archers and the soldiers": "select Soldiers+Archers",
    "Move here": "Workers move pointer",
    "Archers, go over there": "Archers move pointer",
    "Walk to the bridge": "Workers move Bridge",
    "Send the soldiers to the old tower": "Soldiers move Old Tower",
    "Please move the archers there": "Archers move pointer",
    "Go to the bridge, then come here": "Workers move Bridge; Workers then move pointer",
    "Attack the giant": "Workers > Giant",
    "Archers, shoot the giant": "Archers > Giant",
    "Soldiers, kill goblin two": "Soldiers > Goblin.002",
    "Group one, attack the nearest enemy": "Archers > Giant",
    "Soldiers, attack move there": "Soldiers sweep pointer",
    "Patrol here": "Workers patrol pointer",
    "Group two, patrol to the old tower": "Soldiers patrol Old Tower",
    "Everybody stop": f"{EVERYONE} stop",
    "Soldiers, halt": "Soldiers stop",
    "Stop working": "Workers stop",
    "Chop some wood": "Workers > Tree",
    "Cut down the nearest tree": "Workers > Tree",
    "Workers, gather food": "Workers > Berry_Bush",
    "Pick the berries": "Workers > Berry_Bush",
    "Collect minerals": "Workers > Gold",
    "Goblins, get some wood": "Goblins > Tree.003",
    "Workers, build the house": "Workers > House",
    "Repair the fence": "Workers > Fence",
    "Follow the elder": "Workers > Elder",
    "Soldiers, escort the caravan": "Soldiers > Wagon",
    "Form a circle": "Workers move in place circle",
    "Archers, form a column": "Archers move in place column",
    "Go there in a wedge": "Workers move pointer wedge",
    "Soldiers, be aggressive": "Soldiers aggressive",
    "Archers, hold your fire": "Archers passive",
    "Elder, teleport to the bridge": "Elder teleport Bridge",
    "Healer, heal archer one": "Healer heal_unit Archer.001",
    "Research herbs": "research herbs",
    "Start researching baskets": "research baskets",
    "Make the archers group five": "group 5 = Archers",
    "Do not go there": None,
    "What time is it": None,
    "I think we should take a break": None,
    "The workers are on strike again": None,
    "Could you pass me the coffee": None,
    "My sister wants to build a house": None,
    "Never attack the giant": None,
    "That tree looks really nice": None,
    "We moved here last year": None,
    "The bus stop is over there": None,
}
