"""A level with everything in it, and random orders and edits of every kind."""

from dataclasses import replace

from rts_addon.core import JobType, Move, Patrol, Research, Resume, Stance, Stop, Target, Use
from rts_addon.core.movement.common.settings import MovementSettings
from rts_addon.core.navigation.geometry.level import NavigationSettings, Obstacle
from rts_addon.core.scenario.entities import Factory, Store, UnitType
from rts_addon.core.scenario.orders import Edit, LevelEdit
from rts_addon.core.scenario.perception import PerceptionSettings
from rts_addon.core.scenario.rules.abilities import Ability
from rts_addon.core.scenario.rules.effects import Effect
from rts_addon.core.scenario.rules.research import Topic, Upgrade
from rts_addon.core.scenario.rules.skills import STANCES, Skill
from tests.core.scenes import CAMP, factory, unit, world_of

TYPES = ("kind", "soldier", "archer", "kind", "drone", "elder", "healer", "kind")
NAMES = tuple(f"u{n}" for n in range(16))
ABILITIES = ("spell", "teleport", "heal_unit", "poison_cloud", "switch_camera")


def random_changes(chance, world, point):
    pick = chance.choice
    effects = (Effect(pick(["damage", "heal", "stun", "slow", "damage_over_time"]), seconds=pick([0, 1])),)
    kind = UnitType(
        radius=chance.uniform(0.3, 1),
        speed=pick([0, 2, 5]),
        damage=pick([0, 9]),
        range=pick([0, 6]),
        fires_on_the_move=pick([True, False]),
        skills=pick([(), (Skill(cooldown=1, radius=2, effects=effects),)]),
        abilities=ABILITIES,
        offers=pick([(), ("repair", "follow")]),
        caravan_range=pick([None, None, None, 14]),
        locomotion=pick(["legs", "legs", "wheels", "tracks", "air", "water"]),
        length=pick([None, 3]),
        turret_arc=pick([None, None, 1]),
    )
    job = pick(["mine", "gather", "build", "repair", "follow", "own", "helper"])
    own = JobType(
        pick(["resource in hand", "a chunk to pick up", "target built", "luck", "beside the target"]),
        tuple(chance.sample(["target in reach", "store in reach", "hands free", "charm"], pick([0, 1, 2]))),
        resource="eels",
        cost=pick([{}, {"wood": 1}]),
        uses_up=("charm",),
    )
    spell = Ability(
        pick(["self", "unit", "area"]), effects, range=pick([None, 3]), state=pick([None, "cast"])
    )
    upgrade = Upgrade(pick(["speed", "health", "damage", "range", "capacity"]), pick([0, 0.5, 2]))
    revised = {"team": pick(["red", "blue"]), "route": pick([None, (point(), point(), point())])}
    oak = Factory(
        "oak", job, point(), amount=pick([0, 9, 40]), places=pick([None, 1]), drops_chunks=pick([True, False])
    )
    return pick(
        [
            LevelEdit(obstacles=(Obstacle(point(), size=(1, 9), angle=chance.random(), id="wall"),)),
            LevelEdit(factories=(oak,)),
            LevelEdit(factories=(oak,)),
            LevelEdit(stores=(Store("camp", point()),)),
            LevelEdit(remove=(pick(["wall", "oak", "camp", "u0"]),)),
            LevelEdit(unit_types={"kind": kind}),
            LevelEdit(job_types={"own": own}, abilities={"spell": spell}),
            LevelEdit(research={"topic": Topic(time=0.3, upgrades=(upgrade,))}),
            LevelEdit(units=(replace(pick([each for each in world.units.authored if each.id]), **revised),)),
            LevelEdit(movement=MovementSettings(pick(["classic", "anticipate"]))),
            LevelEdit(navigation=NavigationSettings(chance.uniform(0.05, 1))),
            LevelEdit(perception=PerceptionSettings(pick([True, False]))),
        ]
    )


def random_order(chance, world, names=NAMES):
    def point(reach=15):
        return chance.uniform(-reach, reach), chance.uniform(-reach, reach)

    pick = chance.choice
    some, queue = tuple(chance.sample(names, chance.randint(0, 8))), chance.random() < 0.3
    shape = {"formation": pick(list(world.rules.formations)), "width": pick([None, 0.1, 9])}
    return pick(
        [
            Move(some, point(pick([15, 60])), queue=queue, attack=pick([True, False]), **shape),
            Patrol(some, (point(), point()), queue=queue),
            *[Target(some, pick(["oak", *world.sites.factories]), queue=queue)] * 3,
            Target(some, pick(names), queue=queue),
            Use(some, pick(ABILITIES), at=point(pick([15, 60])), on=pick(names)),
            pick([Stop(some), Stance(some, pick(STANCES)), Resume(some, queue=queue)]),
            Research("topic", pick(["red", "blue"]), cancel=chance.random() < 0.2),
            *[Edit(random_changes(chance, world, point))] * 2,
        ]
    )


def busy_world():
    return world_of(
        *(
            unit(name, n % 4, n // 4, type=TYPES[n % 8], team="red" if n > 12 else "blue", health=300)
            for n, name in enumerate(NAMES)
        ),
        unit_types={"kind": {"abilities": ABILITIES}},
        job_types={"own": {"result": "luck"}, "helper": {"result": "charm"}},
        abilities={"spell": {"target": "self", "effects": [{"kind": "heal"}]}},
        research={"topic": {}},
        stock={"blue": {"wood": 45}},
        terrain={
            "bounds": [[-20, -20], [20, 20]],
            "heights": [[0, 0, 0, 0], [0, 3, 0, 0], [0, 0, 0, 0], [0, 0, 0, None]],
        },
        obstacles=[{"id": "wall", "position": [0, -5], "size": [9, 1]}],
        factories=[factory(), factory("log", "gather", -4, 4), factory("shrine", "helper", 4, 8)],
        stores=[CAMP],
    )
