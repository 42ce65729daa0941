"""Small worlds for tests."""

import pytest

from rts_addon.core import Problem, World, parse_scenario

CAMP = {"id": "camp", "position": [-10, 0], "radius": 2}


def unit(name, x=0, y=0, **more):
    return {"id": name, "position": [x, y], **more}


def factory(name="oak", job="chop_wood", x=6, y=0, **more):
    return {"id": name, "job": job, "position": [x, y], "radius": 0.6, **more}


def building(name="hall", x=0, y=0, **more):
    return {"id": name, "position": [x, y], **({} if "outlines" in more else {"size": [5, 3]}), **more}


def scenario(*units, **more):
    return {"format": 1, "terrain": {"bounds": [[-40, -40], [40, 40]]}, "units": list(units), **more}


def world_of(*units, **more):
    return World(parse_scenario(scenario(*units, **more)))


def run(world, seconds):
    """Returns the events."""
    events = []
    for _ in range(round(seconds * 30)):
        world.step()
        events += world.events
    return events


def run_until(world, condition, seconds=120):
    events = []
    while not condition():
        events += run(world, 1 / 30)
        assert (seconds := seconds - 1 / 30) > 0, "it never happened"
    return events


def of_kind(events, kind):
    return [event for event in events if event.kind == kind]


def spot(world, name):
    return complex(*world.unit(name).position[:2])


def problems(events):
    return [event.detail for event in of_kind(events, "problem")]


def refusal(*units, **more):
    with pytest.raises(Problem) as caught:
        world_of(*units, **more)
    return str(caught.value)


def dummy(x=5, y=0, name="dummy", **more):
    return unit(name, x, y, **{"team": "red", "damage": 0, "speed": 0} | more)


def squad(count, x=0, y=0, prefix="u", **more):
    """Returns the names, and the units in a loose block."""
    names = tuple(f"{prefix}{n}" for n in range(count))
    return names, [
        unit(name, x - n // 3 * 1.5, y + (n % 3 - 1) * 1.5, **more) for n, name in enumerate(names)
    ]
