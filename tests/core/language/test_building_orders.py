"""Sentences about buildings."""

import re

import pytest

from build import ROOT
from rts_addon.core import Build, Problem, Target, Train
from rts_addon.core.language import Situation, understand
from tests.core.scenes import building, unit, world_of

POINTING = Situation(selection=("ada",), point=(0.0, 9.0))


@pytest.fixture(scope="module")
def world():
    return world_of(
        unit("ada", 5, 5, type="worker"),
        unit_types={"guard": {}, "knight": {"cost": {"gold": 1}}},
        buildings=[
            building(trains=["guard", "knight"], store=True, health_share=0.5),
            building("annex", 12, type="barracks", trains=["guard", "archer"]),
            building("gatehouse", -20, team="red", trains=["giant"]),
        ],
        stock={"blue": {"wood": 50}},
    )


@pytest.mark.parametrize(
    ("text", "order"),
    [
        ("train three guards", Train("guard", "hall", 3)),
        ("please recruit an archer", Train("archer", "annex")),
        ("train 2 guards at the barracks", Train("guard", "annex", 2)),
        ("build a watchtower here", Build(("ada",), "watchtower", (0, 9))),
        ("workers, put up a storehouse at 20, 20", Build(("ada",), "storehouse", (20, 20))),
        ("everyone, attack the gatehouse", Target(("ada",), "gatehouse")),
        ("repair the hall", Target(("ada",), "hall")),
    ],
)
def test_a_sentence_gives_its_order(world, text, order):
    assert understand(text, world, POINTING).orders == (order,)


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("train a giant", "No building of team blue trains Giant"),
        ("train a knight", "needs 1 gold"),
        ("train an archer at the hall", "No such building"),
        ("build a barracks here", "needs 60 wood"),
        ("build a watchtower at 0, 0", "hall is in the way"),
        ("select the hall", "no such unit"),
    ],
)
def test_a_sentence_that_cannot_be_obeyed_says_why(world, text, fault):
    with pytest.raises(Problem, match=fault):
        understand(text, world, POINTING)


def test_the_documented_sentences_are_understood(world):
    page = (ROOT / "docs" / "hands-free.md").read_text("utf-8")
    sentences = re.findall(r"`([^`]+)`", re.search(r"\| Train and build.*", page)[0])
    kinds = [type(order) for text in sentences for order in understand(text, world, POINTING).orders]
    assert kinds == [Train, Train, Build]


def test_a_building_that_stores_is_home(world):
    assert understand("go home", world, POINTING).sentence == "ada: move to hall"
