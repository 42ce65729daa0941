"""The forms of a clause, and the search for those that cover a whole sentence."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from .phrases import DESCRIBING
from .senses import GUESS, Sense

# What a command is said as. Each part is a kind of sense, and "?" makes it optional. `who` describes units,
# and may be a list; `what`, `other` and `front` describe one thing or place each.
_MANNER = "manner? facing_front?"
ORDERS = {  # any of these may follow those who are to obey
    "stop": ["stop here? who?", "stop doing", "stop job what?", "stop that", "who stop"],
    "work": ["job on? what", "job", "get on? what", "get_busy"],
    "sweep": [f"sweep on? what {_MANNER}", "sweep who to what", "sweep", "defend what"],
    "move": [
        f"go who? here {_MANNER}",
        f"go who? to what {_MANNER}",
        "go here who",
        "go who? manner here",
        "go who? manner to what",
        "go that",
    ],
    "retreat": ["retreat"],
    "attack": ["attack on? what", "attack on? what with who", "attack"],
    "patrol": ["patrol on? what manner?", "patrol between what joined other", "patrol"],
    "resume": ["resume route?", "resume who"],
    "form": [
        "form into? one? formation formation_word? at? facing_front?",
        "form? formation_word into? formation",
        "into? one? formation formation_word at?",
        "formation",
        "line_up at? facing_front?",
        "form_up at? facing_front?",
    ],
    "hold": ["hold"],
    "stance": ["be? who? into? stance stance_word?", "be? stance_word into? stance"],
    "ability": [
        "use? ability ability_word? on? what",
        "use? ability ability_word?",
        "ability who here",
        "ability who to what",
    ],
    "research": ["research topic"],
    "cancel": ["cancel research? topic research?", "cancel research"],
}
OTHERS = {
    "select": ["select who"],
    "add": ["add who to_selection?"],
    "deselect": ["deselect who?", "clear"],
    "assign": ["assign who? into? group number", "group who into group? number"],
    "enlist": ["add who? into group number"],
    "playback": ["playback"],
}
_PARTS = {
    "manner": ["into one? formation formation_word?"],
    "facing_front": ["facing front"],
    "at": ["on what", "here"],
    "with": ["on"],
    "joined": ["also", "to"],
    "to_selection": ["to selected"],
    "subject": ["tell? who to? begin?", "begin"],
}
_HEADS = {*DESCRIBING, "name", "number", "ordinal", "group"}
_TRAILING = 0.2  # the doubt of "chop the tree, goblins": a goblin tree comes first
_BEAM = 24  # readings kept for each stretch
_LONGEST_DESCRIPTION = 24

Description = tuple[Sense, ...]


@dataclass(frozen=True)
class Clause:
    command: str
    parts: dict[str, Any]  # by the name in its form: a Description, or the value of a sense
    queued: bool = False
    trailing: bool = False  # those who are to obey come last


@dataclass(frozen=True)
class Reading:
    """Of the words before `end`."""

    end: int
    doubt: float = 0.0
    support: int = 0  # the sure words that carry meaning, less the guesses
    parts: tuple[tuple[str, Any], ...] = ()  # of the clause under way
    clauses: tuple[Clause, ...] = ()

    def then(self, other: "Reading") -> "Reading":
        totals = self.doubt + other.doubt, self.support + other.support
        return Reading(other.end, *totals, self.parts + other.parts, self.clauses + other.clauses)


class Parser:
    def __init__(self, senses: list[list[Sense]]) -> None:
        self._senses = senses
        self._part = cache(self._find_part)
        self._clauses = cache(self._find_clauses)

    def readings(self) -> list[Reading]:
        """Those that cover the sentence, the least doubtful first."""
        # Units that are named need no verb: "archers", "archers to the bridge".
        named = [reading for reading in self._part("who", 0) if _names_some(reading)]
        everyone = [reading for reading in self._part("who", 0) if _names_some(reading, "all", "unit")]
        whole = []
        reached = self._follow([Reading(0)], "also? then?")
        while reached:
            reached = _best(
                reading.then(replace(clause, clauses=(replace(clause.clauses[0], queued=queued),)))
                for before in reached
                for reading, queued in [(replace(before, parts=()), "then" in dict(before.parts))]
                for clause in self._clauses(before.end)
            )
            whole += reached
            selecting = [reading for reading in reached if reading.clauses[-1].command == "select"]
            reached = self._follow(reached, "then") + self._follow(reached, "also") + selecting
        for command, form in (("move", "here"), ("move", "to what"), ("select", "")):
            for reading in self._follow(everyone if form == "to what" else named, form):
                whole.append(replace(reading, clauses=(Clause(command, dict(reading.parts)),)))
        last = len(self._senses) - 1
        ended = [
            reading.then(Reading(last, doubt))
            for reading in whole
            for end, doubt in self._past_fillers(reading.end).items()
            if end == last and reading.support >= 0
        ]
        return sorted(ended, key=lambda reading: round(reading.doubt, 3))

    def _find_clauses(self, start: int) -> list[Reading]:
        alone, found = [Reading(start)], []
        addressed = self._follow(alone, "subject? then?")
        for table, starts in ((OTHERS, alone), (ORDERS, addressed)):
            for command, forms in table.items():
                for form in forms:
                    for reading in self._follow(starts, form):
                        parts = dict(reading.parts)
                        if sum(name == "who" for name, _ in reading.parts) < 2:
                            found.append(replace(reading, parts=(), clauses=(Clause(command, parts),)))
                        if table is ORDERS and "who" not in parts:
                            found += self._addressed_last(command, reading)
        return _best(found)

    def _addressed_last(self, command: str, order: Reading) -> list[Reading]:
        found = []
        for who in self._part("who", order.end):
            if _names_some(who, "all", "unit"):
                whole = order.then(who)
                clause = Clause(command, dict(whole.parts), trailing=True)
                found.append(Reading(whole.end, whole.doubt + _TRAILING, whole.support, (), (clause,)))
        return found

    def _follow(self, readings: list[Reading], form: str) -> list[Reading]:
        for part in form.split():
            name = part.rstrip("?")
            longer = [reading.then(more) for reading in readings for more in self._part(name, reading.end)]
            if not (readings := _best(longer + readings * (name != part))):
                break
        return readings

    def _find_part(self, name: str, start: int) -> list[Reading]:
        if name in _PARTS:
            return [reading for form in _PARTS[name] for reading in self._follow([Reading(start)], form)]
        if name in ("who", "what", "other", "front"):
            return self._descriptions(name, start)
        weight = 2 if name == "job" else 1  # after a filler a noun is likelier: "go to the mine"
        return [_step(sense, doubt * weight, name, sense.value) for sense, doubt in self._next(start, {name})]

    def _descriptions(self, name: str, start: int) -> list[Reading]:
        kinds = _HEADS | {"also", "but"} if name == "who" else _HEADS
        found, growing = [], [Reading(start)]
        for _ in range(_LONGEST_DESCRIPTION):
            growing = _best(
                reading.then(_step(sense, doubt, "", sense))
                for reading in growing
                for sense, doubt in self._next(reading.end, kinds if reading.parts else _HEADS)
                if _may_follow(reading.parts[-1][1] if reading.parts else None, sense)
            )
            for reading in growing:
                senses = tuple(sense for _, sense in reading.parts)
                if _is_whole(senses):
                    found.append(replace(reading, parts=((name, senses),)))
        return _best(found[::-1])

    def _next(self, start: int, kinds: set[str]) -> list[tuple[Sense, float]]:
        """Each with the doubt of the filler words before it."""
        starts = self._past_fillers(start).items()
        return [(sense, doubt) for at, doubt in starts for sense in self._senses[at] if sense.kind in kinds]

    def _past_fillers(self, start: int) -> dict[int, float]:
        doubts = {start: 0.0}
        for at in range(start, len(self._senses)):
            if at > max(doubts):
                break
            for sense in self._senses[at] if at in doubts else ():
                if sense.kind == "filler":
                    # A trace of doubt, so that a Well in the scene is a name before it is a filler.
                    doubt = doubts[at] + sense.doubt + 0.001
                    doubts[sense.end] = min(doubt, doubts.get(sense.end, doubt))
        return doubts


def _step(sense: Sense, doubt: float, name: str, value: Any) -> Reading:
    slight = sense.kind in ("one", "to", "on", "into", "also", "then", "that", "begin", "tell")
    support = -1 if sense.doubt >= GUESS else 0 if slight else 1
    return Reading(sense.end, doubt + sense.doubt, support, ((name, value),))


def _may_follow(before: Sense | None, sense: Sense) -> bool:
    if before and before.kind == "group":
        return sense.kind == "number"
    if before and before.said == "every" and sense.said == "one":
        return False
    if before and before.kind == "number" and before.doubt and sense.kind == "name":
        return False
    misheard = sense.kind == "number" and sense.doubt  # "to workers" is not two of them
    return not misheard or (before is not None and before.kind == "name")


def _is_whole(senses: Description) -> bool:
    if [sense.kind for sense in senses[-2:]] == ["ordinal", "group"]:
        return True
    hangs = senses[-1].kind in ("also", "but", "group") or senses[-1].said in ("a", "an", "my", "our")
    return not hangs and any(sense.kind not in ("number", "one", "ordinal") for sense in senses)


def _names_some(reading: Reading, *also: str) -> bool:
    kinds = {sense.kind for sense in reading.parts[0][1]}
    return reading.doubt < GUESS and not kinds.isdisjoint(("name", "group", *also))


def _best(readings: Iterable[Reading]) -> list[Reading]:
    by_end: dict[int, list[Reading]] = {}
    for reading in sorted(readings, key=lambda reading: round(reading.doubt, 3)):
        by_end.setdefault(reading.end, []).append(reading)
    return [reading for same_end in by_end.values() for reading in same_end[:_BEAM]]
