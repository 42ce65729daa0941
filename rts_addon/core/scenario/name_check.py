"""Checks that whatever a scenario or an order names exists."""

import copy
import re
from collections.abc import Collection, Iterable, Sequence
from itertools import filterfalse
from operator import attrgetter
from typing import Any

from ..base.problem import Problem
from ..base.schema import require_known
from .orders import Edit, LevelEdit, Move, Order, Patrol, Research, Target, Use
from .respelling import Speller
from .rule_registry import Rules
from .rules import job_types
from .rules.abilities import AT_A_POINT, ON_A_UNIT
from .rules.job_tasks import RESERVED_NAMES
from .rules.research import Topic, require_tree

CHUNK_ID = "chunk:{}"  # of the loose chunks that are dropped during play, from 1
OFFERED_BY_UNITS = (job_types.REPAIRED, *job_types.ESCORTS)

_CHUNK = re.compile(CHUNK_ID.format(r"[1-9]\d*"))


class NameChecker:
    """The names that one play knows. It respells and checks the level, and then each order."""

    def __init__(self, start: LevelEdit, orders: Sequence[Order]) -> None:
        """The orders are only looked at for their spellings. Each still has to be admitted."""
        self.speller = Speller(start, orders)
        start = self.speller.level
        self._sites: dict[str, None] = {}  # all but the units
        self._factories: dict[str, None] = {}
        self._teams: dict[str, None] = {}
        self._rules = Rules()
        self._topics: dict[str, Topic] = {}
        used: set[str] = set()
        for key in ("units", "factories", "stores", "obstacles"):
            for index, piece in enumerate(getattr(start, key)):
                if piece.id in used:
                    raise Problem(f"{key}[{index}].id", f"{piece.id!r} is used twice", "Give each its own id")
                used.add(piece.id)
        self._admit_changes(start, "")

    @property
    def _units(self) -> Collection[str]:
        return self.speller.unit_ids

    def admit(self, order: Order, key: str) -> Order:
        """Return the order in the play's spellings, and learn the names that it brings.

        An order that names something unknown or ambiguous raises a Problem.
        """
        order = self.speller.respell(order)
        self._check(order, key)
        return order

    def _check(self, order: Order, key: str) -> None:
        if isinstance(order, Edit):
            self._admit_changes(order.edit, f"{key}.edit.")
            return
        if isinstance(order, Research):
            require_known(f"{key}.research", order.research, self._topics, "topic")
            require_known(f"{key}.team", order.team, self._teams, "team")
            return
        _require_all(f"{key}.units", order.units, self._units, "unit")
        if isinstance(order, Target) and not _CHUNK.fullmatch(order.target):
            self._require(f"{key}.target", order.target, self._factories, "Job Factory or unit")
        elif isinstance(order, Move | Patrol):
            require_known(f"{key}.formation", order.formation, self._rules.formations, "formation")
        elif isinstance(order, Use):
            self._admit_use(order, key)

    def _require(self, key: str, name: str, others: dict[str, None], what: str) -> None:
        """It has to be a unit, or one of these others."""
        if name not in self._units and name not in others:
            require_known(key, name, [*self._units, *others], what)

    def _admit_use(self, order: Use, key: str) -> None:
        require_known(f"{key}.ability", order.ability, self._rules.abilities, "ability")
        target = self._rules.abilities[order.ability].target
        if order.on is not None:
            require_known(f"{key}.on", order.on, self._units, "unit")
        elif target in ON_A_UNIT:
            raise Problem(f"{key}.on", f"{order.ability} is used on a unit", "Give its id")
        elif target in AT_A_POINT and order.at is None:
            raise Problem(f"{key}.at", f"{order.ability} is used at a point", "Give it as [x, y]")

    def _admit_changes(self, changes: LevelEdit, prefix: str) -> None:
        """Nothing is learnt from changes that are refused."""
        rules = Rules(*map(copy.copy, vars(self._rules).values())).learn(changes)
        for name in changes.remove:
            self._require(f"{prefix}remove", name, self._sites, "id")
        _require_all(f"{prefix}units", map(attrgetter("id"), changes.units), self._units, "unit")
        _check_tables(changes, rules, prefix)
        _check_pieces(changes, rules, prefix)
        sites: tuple[Any, ...] = (*changes.factories, *changes.stores, *changes.obstacles)
        if taken := [site.id for site in sites if site.id in self._units]:
            raise Problem(prefix.rstrip("."), f"{taken[0]!r} is the id of a unit", "Give each its own id")
        self._rules = rules
        self._topics = self._topics | (changes.research or {})
        self._sites.update(dict.fromkeys(site.id for site in sites if site.id))
        self._factories.update(dict.fromkeys(factory.id for factory in changes.factories))
        self._teams.update(dict.fromkeys(changes.stock or ()))
        self._teams.update(dict.fromkeys(map(attrgetter("team"), changes.units)))
        self._teams.update(dict.fromkeys(store.team for store in changes.stores))


def _require_all(key: str, names: Iterable[str], known: Collection[str], what: str) -> None:
    for name in filterfalse(known.__contains__, names):
        require_known(key, name, known, what)


def _check_tables(changes: LevelEdit, rules: Rules, prefix: str) -> None:
    for name in changes.job_types:
        if name in (*RESERVED_NAMES, job_types.GATHER):
            raise Problem(f"{prefix}job_types.{name}", "the game needs this name", "Choose another")
    for name, unit_type in changes.unit_types.items():
        key = f"{prefix}unit_types.{name}"
        _require_all(f"{key}.jobs", unit_type.jobs or (), rules.job_types, "job")
        _require_all(f"{key}.abilities", unit_type.abilities, rules.abilities, "ability")
        _check_offers(f"{key}.offers", unit_type.offers, rules)
    require_tree(changes.research or {}, f"{prefix}research")
    for name, topic in (changes.research or {}).items():
        key = f"{prefix}research.{name}"
        _require_all(f"{key}.unlocks", topic.unlocks, rules.abilities, "ability")
        for upgrade in topic.upgrades:
            _require_all(f"{key}.upgrades", upgrade.unit_types, rules.unit_types, "unit type")


def _check_pieces(changes: LevelEdit, rules: Rules, prefix: str) -> None:
    for index, unit in enumerate(changes.units):
        if unit.type is not None and unit.type not in rules.unit_types:
            require_known(f"{prefix}units[{index}].type", unit.type, rules.unit_types, "unit type")
        if unit.offers:
            _check_offers(f"{prefix}units[{index}].offers", unit.offers, rules)
    for index, factory in enumerate(changes.factories):
        key = f"{prefix}factories[{index}].job"
        if factory.job == job_types.ATTACK:
            raise Problem(key, "only an enemy offers attack", "Make it a unit of another team, with speed 0")
        require_known(key, factory.job, rules.job_types, "job")


def _check_offers(key: str, offers: tuple[str, ...], rules: Rules) -> None:
    offerable = [name for name, kind in rules.job_types.items() if kind.result in OFFERED_BY_UNITS]
    _require_all(key, offers, offerable, "job that a unit can offer called")
