"""Makes variants of a scenario by dotted keys, and refuses a setting that can have no effect."""

import copy
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from ..base.file_io import read_json
from ..base.known_names import suggest
from ..base.problem import Problem
from ..base.schema import encode
from ..base.spelling import NameDict, NameIndex, reference_key
from ..scenario.entities import FactoryType
from ..scenario.presets import preset_files, presets_beside, read_preset
from ..scenario.respelling import names_in
from ..scenario.rule_registry import TABLES, Rules
from ..scenario.rules import job_types
from ..scenario.scenario import Scenario, parse_scenario
from .dotted_keys import Setting, trails_to

Place = tuple[Any, ...]  # the keys and indices that lead to a value in a scenario's JSON

_PRESET_KEYS = {field.name for field in fields(FactoryType)}
# By table: the list of the pieces that use its entries, and the key by which they name one.
_USERS = {
    "building_types": ("buildings", "type"),
    "unit_types": ("units", "type"),
    "job_types": ("factories", "job"),
}


class ScenarioSource:
    """A scenario as it was read, from which variants are made by changing its JSON and parsing that again."""

    def __init__(
        self, scenario: Scenario, presets: Path | None = None, factories: Iterable[Any] = ()
    ) -> None:
        """`factories` are the file's own, since parsing replaces their `type` by the preset's keys."""
        self.scenario, self._presets = scenario, presets
        self._written_factories = {each["id"]: each for each in factories}

    @classmethod
    def parse(cls, data: Any, presets: Path | None = None) -> "ScenarioSource":
        return cls(parse_scenario(data, presets=presets), presets, data.get("factories", ()))

    @classmethod
    def read(cls, path: str) -> "ScenarioSource":
        return cls.parse(read_json(path), presets_beside(path))

    def variant(self, settings: Sequence[Setting]) -> Scenario:
        return self._apply(settings)[0]

    def checked(self, variants: Iterable[Sequence[Setting]]) -> Iterator[Scenario]:
        """Yield each variant, and then refuse any key that has an effect in none of them."""
        ineffective: dict[str, Problem] = {}
        effective: set[str] = set()
        for settings in variants:
            scenario, places = self._apply(settings)
            for key in places.keys() - effective:
                if problem := _why_ineffective(scenario, key, places[key]):
                    ineffective[key] = problem
                else:
                    effective.add(key)
            yield scenario
        for key in sorted(ineffective.keys() - effective):
            raise ineffective[key]

    def _apply(self, settings: Sequence[Setting]) -> tuple[Scenario, dict[str, set[Place]]]:
        """The variant, and the places that each key was assigned to."""
        if not settings:
            return self.scenario, {}
        data, places = encode(self.scenario), {}
        for factory in data["factories"]:
            if "type" in (written := self._written_factories.get(factory["id"], {})):
                factory["type"] = written["type"]
        assigned: set[tuple[int, Any]] = set()  # by the id of the JSON object
        for key, value in settings:
            self._copy_presets(data, key)
            trails = trails_to(data, key)
            places[key] = {tuple(place for _, place in trail) for trail in trails}
            for trail in trails:
                holder, place = trail[-1]
                holder[place] = copy.deepcopy(value)
                assigned.update((id(each), name) for each, name in trail[-2:])
                if place == "type" and len(trail) > 2 and trail[-3][1] == "factories":
                    self._make_way_for_preset(holder, assigned)
        return parse_scenario(data, presets=self._presets, **vars(self.scenario.extensions)), places

    def _make_way_for_preset(self, factory: dict[str, Any], assigned: set[tuple[int, Any]]) -> None:
        """Drop the keys that would hide the preset of a new `type`.

        What a setting has assigned stays, and so do a written radius and figures written beside a type.
        """
        written = self._written_factories.get(str(factory.get("id")), {})
        kept = written.keys() - {"job", "resource"} if "type" in written else written.keys() & {"radius"}
        for key in _PRESET_KEYS - kept:
            if (id(factory), key) not in assigned:
                factory.pop(key, None)

    def _copy_presets(self, data: dict[str, Any], key: str) -> None:
        """Copy the presets that a key names into the scenario's own table, where they can be changed."""
        kind, _, rest = key.partition(".")
        if (kind := NameIndex(TABLES).resolve(kind)) not in TABLES or not isinstance(data[kind], dict):
            return
        files = preset_files(self._presets, kind) if self._presets else {}
        built_in, used = getattr(Rules(), kind), _mentions(self.scenario)
        for name in [*files, *built_in]:
            is_named = reference_key(rest).startswith(reference_key(name) + ".")
            if (kind, name) in used:
                is_wanted = (is_named or rest.startswith("*.")) and name not in data[kind]
            else:
                is_wanted = is_named and not NameIndex(data[kind]).matches(name)
            if is_wanted:
                data[kind][name] = encode(read_preset(files[name], kind) if name in files else built_in[name])


def _mentions(scenario: Scenario) -> set[tuple[str, str]]:
    """The kinds and names of what a scenario refers to, also through the presets that it uses."""
    found = names_in([scenario.level(), *scenario.orders])
    rules = Rules().extend(scenario)
    for kind in ("building_types", "unit_types"):
        found |= names_in(each for name, each in getattr(rules, kind).items() if (kind, name) in found)
    return found


def _why_ineffective(scenario: Scenario, key: str, places: set[Place]) -> Problem | None:
    """A Problem if the game reads none of these places."""
    reasons = []
    for place in sorted(places, key=str):
        if not (reason := _why_unread(scenario, *place)):
            return None
        reasons.append(reason)
    return Problem(key, f"would have no effect, since {reasons[0][0]}", reasons[0][1])


def _why_unread(
    scenario: Scenario, kind: str, name: Any = None, field: Any = None, *_: Any
) -> tuple[str, str] | None:
    """The reason and the remedy, if the game never reads the value at this place."""
    if name is None:
        return None
    if kind == "stock":
        mentions = names_in([replace(scenario.level(), stock=None), *scenario.orders])
        teams = NameDict((team, None) for of, team in sorted(mentions) if of == "teams")
        return None if name in teams else (f"there is no team {name!r}", suggest(name, teams))
    if kind == "movement" and name.startswith("classic_") and scenario.movement.steering != "classic":
        return "only Classic steering reads it", "Also set movement.steering=classic"
    if kind not in TABLES or not (rule := getattr(scenario, kind).get(name)):
        return None
    # The planner and the game use some job types that no Job Factory names.
    if kind == "job_types" and (name == job_types.GATHER or job_types.AT_TARGET not in rule.needs):
        return None
    used = [each for of, each in sorted(_mentions(scenario)) if of == kind]
    if name not in used:
        return f"nothing in the scenario uses {name!r}", suggest(name, used)
    if kind in _USERS:
        pieces, naming_key = _USERS[kind]
        users = [piece for piece in getattr(scenario, pieces) if getattr(piece, naming_key) == name]
        overridden = users and field and all(getattr(piece, field, None) is not None for piece in users)
        others: dict[str, Any] = {pieces: ()}  # more may be trained, spawned or placed
        if overridden and (kind, name) not in names_in(
            [replace(scenario.level(), **others), *scenario.orders]
        ):
            return f"each of those {pieces} has its own {field}", f"Set {pieces}.{naming_key}:{name}.{field}"
    return None
