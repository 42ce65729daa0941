"""Reads and checks a scene's rules. A faulty one is left out and reported, so that the rest still plays."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, cast

from bpy.types import Scene

from ...core.base.known_names import label_of, suggest
from ...core.base.problem import Problem
from ...core.base.spelling import NameDict, NameIndex
from ...core.scenario.entities import DEFAULT_TEAM, UnitType
from ...core.scenario.name_check import OFFERED_BY_UNITS
from ...core.scenario.rule_registry import Rules
from ...core.scenario.rules import job_types
from ...core.scenario.rules.research import Topic, Upgrade
from ...core.scenario.rules.skills import StanceName
from ...core.scenario.rules.stats import Locomotion
from ..protocols import NameProperties, RuleProperties, UnitTypeProperties
from . import from_properties
from .research_links import cycle_problem, path_between
from .rule_names import NOUNS, find, key_of, scenario_key

FLAGGED_JOBS = ("harvest", "chop_wood", "mine", "gather")  # those of `unit_type.jobs`

_READERS = {
    "job_types": from_properties.job_type,
    "abilities": from_properties.ability,
    "formations": from_properties.formation,
}

Keys = dict[tuple[str, int], str]  # by kind and uid
TypeNames = Mapping[Any, Collection[str]]  # the scenario's names for each unit type, or each building type


def no_model(pointer: str, name: str, subject: str, verb: str) -> Problem:
    """Return the problem of a unit type or a building type that no object of the scene stands for."""
    if pointer == "unit_type":
        fault = f"{verb} the unit type {name!r}, which no unit here has"
        return Problem(subject, fault, "Choose another, or give it to a unit that is set to Model Only")
    fault = f"{verb} the building type {name!r}, which this scene does not have"
    return Problem(subject, fault, "Choose a Building that is set to Model Only")


class SceneRules:
    """A scene's own rules laid over the shipped ones. It resolves names, and collects `problems`.

    A `kind` is the name of one of the scene's lists, as in `NOUNS`.
    """

    def __init__(self, scene: Scene, keys: Keys | None = None) -> None:
        """`keys` is kept for a whole play, so that renaming a rule does not make it another one."""
        self._settings, self._keys = scene.rts, {} if keys is None else keys
        self.problems: list[Problem] = []
        self.rules = Rules()
        self._entries = {kind: self._by_key(kind) for kind in NOUNS}
        self._named = {
            kind: {key_of(entry.name): key for key, entry in entries.items()}
            for kind, entries in self._entries.items()
        }
        self.job_types = self._table("job_types")
        self.abilities = self._table("abilities")
        self.formations = self._table("formations")
        for kind in ("job_types", "abilities", "formations"):
            getattr(self.rules, kind).update(getattr(self, kind))

    def resolve(self, kind: str, name: str) -> str | None:
        """Return the key of the rule that this name means, or None if there is none or it is faulty."""
        wanted, known = key_of(name), self._known(kind)
        if key := self._named[kind].get(wanted):
            return key if key in known else None
        if wanted in known:
            return wanted
        for key, entry in self._entries[kind].items():
            if wanted in entry.former_names and key in known:
                return key
        spellings = {key: key for key in known} | self._named[kind]
        for entry_key, entry in self._entries[kind].items():
            spellings = {former.name: entry_key for former in entry.former_names} | spellings
        meant = {spellings[each] for each in NameIndex(spellings).matches(wanted)}
        return meant.pop() if len(meant) == 1 and meant <= set(known) else None

    def require(self, kind: str, name: str, subject: str, verb: str) -> str | None:
        """Like `resolve`, but report an unknown name in `problems`."""
        key = self.resolve(kind, name)
        if key is None and key_of(name) not in self._named[kind]:  # or else that one has its own problem
            fault = f"{verb} the {NOUNS[kind].lower()} {name!r}, which this scene does not have"
            self.problems.append(Problem(subject, fault, suggest(name, self.labels(kind))))
        return key

    def label(self, kind: str, key: str) -> str:
        return self._entries[kind][key].name if key in self._entries[kind] else label_of(key)

    def labels(self, kind: str) -> list[str]:
        return [self.label(kind, key) for key in dict.fromkeys([*self._entries[kind], *self._known(kind)])]

    def entries(self, kind: str) -> dict[str, Any]:
        """Return the scene's own rules of a kind as they are stored, by key."""
        return self._entries[kind]

    def record(self, kind: str, entry: Any, key: str = "") -> Any:
        """Convert a job type, an ability or a formation, or raise a Problem that names it."""
        try:
            return _READERS[kind](entry, key or key_of(entry.name))
        except Problem as problem:
            remedy = problem.remedy or f"Change its {label_of(problem.subject)}"
            raise Problem(f"{NOUNS[kind]} {entry.name}", problem.fault, remedy) from None

    def problem_of(self, kind: str, entry: RuleProperties) -> Problem | None:
        """Return the problem for which this rule is left out, if any."""
        subject = f"{NOUNS[kind]} {entry.name}" if entry.uid else ""
        return next((problem for problem in self.problems if problem.subject == subject), None)

    def work(self) -> list[str]:
        """Return the jobs that a unit type may take or refuse. Any unit can escort."""
        return [key for key, kind in self.rules.job_types.items() if kind.result not in job_types.ESCORTS]

    def jobs_of(self, authored: UnitTypeProperties) -> tuple[str, ...] | None:
        """Return the jobs that a unit type takes, or None for all.

        A job for which it stores no choice is taken if it takes all of `FLAGGED_JOBS`.
        """
        flagged = {job.lower() for job in authored.jobs}
        chosen = {self.resolve("job_types", choice.name): choice.takes for choice in authored.job_choices}
        usual, work = len(flagged) == len(FLAGGED_JOBS), self.work()
        taken = [key for key in work if (key in flagged if key in FLAGGED_JOBS else chosen.get(key, usual))]
        return None if taken == work else tuple(sorted(taken))

    def unit_type(self, authored: UnitTypeProperties, subject: str) -> UnitType:
        """Convert a unit type, without its animation and the stats that may follow from its size."""
        return UnitType(
            **from_properties.stats(authored),
            jobs=self.jobs_of(authored),
            skills=tuple(map(from_properties.skill, authored.skills)),
            fires_on_the_move=authored.attack == "RANGED" and authored.fires_on_the_move,
            walks_through_friends=authored.walks_through_friends,
            stagger=round(authored.stagger, 4) if authored.use_stagger else None,
            effects=from_properties.effects(authored.effects),
            cost=from_properties.cost(authored.cost),
            locomotion=cast(Locomotion, authored.locomotion.lower()),
            stance=cast(StanceName, authored.stance.lower()),
            abilities=self.require_all("abilities", authored.abilities, subject, "has"),
            offers=self.offerable(self.require_all("job_types", authored.offers, subject, "offers"), subject),
        )

    def offerable(self, jobs: Iterable[str], subject: str) -> tuple[str, ...]:
        """Return those of the jobs that a unit can offer, and report the others."""
        fit = {key: self.rules.job_types[key].result in OFFERED_BY_UNITS for key in jobs}
        for key in (key for key in fit if not fit[key]):
            fault = f"offers {self.label('job_types', key)}, but a unit can only be escorted or repaired"
            self.problems.append(Problem(subject, fault, "Remove that offer"))
        return tuple(key for key in fit if fit[key])

    def stock(self) -> dict[str, dict[str, int]]:
        by_team = NameDict[list[Any]]()
        for entry in self._settings.stock:
            by_team.setdefault(by_team.spelling_of(entry.team.strip() or DEFAULT_TEAM), []).append(entry)
        return {team: from_properties.cost(entries) for team, entries in by_team.items()}

    def research(self, playing_as: TypeNames, building_types: TypeNames) -> dict[str, Topic]:
        """Convert the topics, with the scenario's names for each unit type and each building type."""
        topics: dict[str, Topic] = {}
        links: dict[str, list[str]] = {}
        for key, entry in self._entries["research"].items():
            subject, children = f"Topic {entry.name}", links.setdefault(key, [])
            for child in self.require_all("research", entry.children, subject, "leads to"):
                if way := path_between(links, child, key):
                    self.problems.append(cycle_problem([self.label("research", each) for each in way]))
                else:
                    children.append(child)
            upgrades = (self._upgrade(upgrade, playing_as, subject) for upgrade in entry.upgrades)
            topics[key] = Topic(
                from_properties.label(entry, key),
                tuple(children),
                from_properties.cost(entry.cost),
                from_properties.typed(entry.time),
                tuple(filter(None, upgrades)),
                self.require_all("abilities", entry.unlocks, subject, "unlocks"),
                self.types("unit_type", entry.unlocks_units, playing_as, subject, "unlocks"),
                self.types("building_type", entry.unlocks_buildings, building_types, subject, "unlocks"),
            )
        return topics

    def types(
        self, pointer: str, choices: Iterable[Any], known: TypeNames, subject: str, verb: str
    ) -> tuple[str, ...]:
        """Return the names of the chosen unit types or building types, and report those without a model."""
        names: list[str] = []
        for choice in (choice for choice in choices if getattr(choice, pointer) or choice.name):
            chosen = getattr(choice, pointer) or find(known, choice.name)
            names += known.get(chosen, ())
            if chosen not in known:
                self.problems.append(no_model(pointer, (chosen or choice).name, subject, verb))
        return tuple(dict.fromkeys(names))

    def _upgrade(self, entry: Any, playing_as: TypeNames, subject: str) -> Upgrade | None:
        names = self.types("unit_type", entry.unit_types, playing_as, subject, "upgrades")
        if not names and any(choice.unit_type or choice.name for choice in entry.unit_types):
            return None
        factor, add = from_properties.typed(entry.factor), from_properties.typed(entry.add)
        return Upgrade(entry.figure.lower(), factor, add, names)

    def _known(self, kind: str) -> Collection[str]:
        return self._entries[kind] if kind in ("research", "triggers") else getattr(self.rules, kind)

    def require_all(
        self, kind: str, entries: Iterable[NameProperties], subject: str, verb: str
    ) -> tuple[str, ...]:
        """Return the keys of the rules that a list names, and report the names that are unknown."""
        keys = (self.require(kind, entry.name, subject, verb) for entry in entries if entry.name.strip())
        return tuple(dict.fromkeys(filter(None, keys)))

    def _by_key(self, kind: str) -> dict[str, Any]:
        entries = {}
        for entry in getattr(self._settings, kind):
            if not entry.uid:
                fault = f"A {NOUNS[kind].lower()} has no name, so it is left out"
                self.problems.append(Problem("", fault, "Name it"))
                continue
            if (kind, entry.uid) not in self._keys:
                key = scenario_key(kind, entry.name)
                taken = {k for (of, _), k in self._keys.items() if of == kind}
                present = {self._keys.get((kind, other.uid)) for other in getattr(self._settings, kind)}
                while key in taken & present:
                    key += "'"  # it has taken the name of one that was renamed during play
                self._keys[kind, entry.uid] = key
            entries[self._keys[kind, entry.uid]] = entry
        return entries

    def _table(self, kind: str) -> dict[str, Any]:
        table = {}
        for key, entry in self._entries[kind].items():
            try:
                table[key] = self.record(kind, entry, key)
            except Problem as problem:
                self.problems.append(problem)
        return table
