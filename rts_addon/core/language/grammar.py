"""The grammar of a clause, and a parser that finds the sequences of clauses that cover a sentence."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from .lexicon import GUESS_COST, Token
from .phrases import DESCRIBING

# The forms of each command. Each part is a kind of token, and "?" makes it optional. `who` describes units,
# and may be a list; `what`, `other` and `front` describe one thing or place each.
_MANNER = "manner? facing_front?"
ORDER_FORMS = {  # any of these may follow the units that it addresses
    "stop": ["stop here? who?", "stop doing", "stop job what?", "stop that", "who stop"],
    "construct": ["construct one building_type at"],
    "work": ["job on? what", "job", "get on? what", "get_busy"],
    "attack_move": [
        f"attack_move on? what {_MANNER}",
        "attack_move who to what",
        "attack_move",
        "defend what",
    ],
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
CONTROL_FORMS = {
    "select": ["select who"],
    "add": ["add who to_selection?"],
    "deselect": ["deselect who?", "clear"],
    "assign": ["assign who? into? group number", "group who into group? number"],
    "add_to_group": ["add who? into group number"],
    "playback": ["playback"],
    "train": ["train one? trainee at?", "train number trainee at?"],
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
_TRAILING_COST = 0.2  # of "chop the tree, goblins", so that a goblin tree wins if there is one
_BEAM_WIDTH = 24  # parses kept for each end position
_LONGEST_DESCRIPTION = 24

Description = tuple[Token, ...]


@dataclass(frozen=True)
class Clause:
    """One command of a sentence, with the parts that filled its form."""

    command: str
    parts: dict[str, Any]  # by the name in its form: a Description, or the value of a token
    queued: bool = False
    trailing: bool = False  # the addressed units come last


@dataclass(frozen=True)
class Parse:
    """A partial or complete parse, which ends before the word at index `end`."""

    end: int
    cost: float = 0.0
    support: int = 0  # the number of sure content words, less the number of guesses
    parts: tuple[tuple[str, Any], ...] = ()  # of the clause under way
    clauses: tuple[Clause, ...] = ()

    def then(self, other: "Parse") -> "Parse":
        """Join this parse to the one that follows it."""
        totals = self.cost + other.cost, self.support + other.support
        return Parse(other.end, *totals, self.parts + other.parts, self.clauses + other.clauses)


class SentenceParser:
    """A memoised top-down parser over the token lattice, with beam search to bound the ambiguity."""

    def __init__(self, tokens: list[list[Token]]) -> None:
        self._tokens = tokens
        self._part = cache(self._find_part)
        self._clauses = cache(self._find_clauses)

    def parses(self) -> list[Parse]:
        """Return the parses that cover the whole sentence, the cheapest first."""
        # Units that are named need no verb: "archers", "archers to the bridge".
        named = [parse for parse in self._part("who", 0) if _names_units(parse)]
        everyone = [parse for parse in self._part("who", 0) if _names_units(parse, "all", "unit")]
        whole = []
        reached = self._extend([Parse(0)], "also? then?")
        while reached:
            reached = _prune(
                parse.then(replace(clause, clauses=(replace(clause.clauses[0], queued=queued),)))
                for before in reached
                for parse, queued in [(replace(before, parts=()), "then" in dict(before.parts))]
                for clause in self._clauses(before.end)
            )
            whole += reached
            selecting = [parse for parse in reached if parse.clauses[-1].command == "select"]
            reached = self._extend(reached, "then") + self._extend(reached, "also") + selecting
        for command, form in (("move", "here"), ("move", "to what"), ("select", "")):
            for parse in self._extend(everyone if form == "to what" else named, form):
                whole.append(replace(parse, clauses=(Clause(command, dict(parse.parts)),)))
        last = len(self._tokens) - 1
        ended = [
            parse.then(Parse(last, cost))
            for parse in whole
            for end, cost in self._past_fillers(parse.end).items()
            if end == last and parse.support >= 0
        ]
        return sorted(ended, key=lambda parse: round(parse.cost, 3))

    def _find_clauses(self, start: int) -> list[Parse]:
        alone, found = [Parse(start)], []
        addressed = self._extend(alone, "subject? then?")
        for table, starts in ((CONTROL_FORMS, alone), (ORDER_FORMS, addressed)):
            for command, forms in table.items():
                for form in forms:
                    for parse in self._extend(starts, form):
                        parts = dict(parse.parts)
                        if sum(name == "who" for name, _ in parse.parts) < 2:
                            found.append(replace(parse, parts=(), clauses=(Clause(command, parts),)))
                        if table is ORDER_FORMS and "who" not in parts:
                            found += self._addressed_last(command, parse)
        return _prune(found)

    def _addressed_last(self, command: str, order: Parse) -> list[Parse]:
        """Parse the units that are named after their order, as in "chop the tree, goblins"."""
        found = []
        for who in self._part("who", order.end):
            if _names_units(who, "all", "unit"):
                whole = order.then(who)
                clause = Clause(command, dict(whole.parts), trailing=True)
                found.append(Parse(whole.end, whole.cost + _TRAILING_COST, whole.support, (), (clause,)))
        return found

    def _extend(self, parses: list[Parse], form: str) -> list[Parse]:
        """Extend each parse by the parts of a form, in every way that the lattice allows."""
        for part in form.split():
            name = part.rstrip("?")
            longer = [parse.then(more) for parse in parses for more in self._part(name, parse.end)]
            if not (parses := _prune(longer + parses * (name != part))):
                break
        return parses

    def _find_part(self, name: str, start: int) -> list[Parse]:
        if name in _PARTS:
            return [parse for form in _PARTS[name] for parse in self._extend([Parse(start)], form)]
        if name in ("who", "what", "other", "front"):
            return self._descriptions(name, start)
        weight = 2 if name == "job" else 1  # after a filler a noun is likelier: "go to the mine"
        return [
            _consume(token, cost * weight, name, token.value) for token, cost in self._next(start, {name})
        ]

    def _descriptions(self, name: str, start: int) -> list[Parse]:
        kinds = _HEADS | {"also", "but"} if name == "who" else _HEADS
        found, growing = [], [Parse(start)]
        for _ in range(_LONGEST_DESCRIPTION):
            growing = _prune(
                parse.then(_consume(token, cost, "", token))
                for parse in growing
                for token, cost in self._next(parse.end, kinds if parse.parts else _HEADS)
                if _may_follow(parse.parts[-1][1] if parse.parts else None, token)
            )
            for parse in growing:
                tokens = tuple(token for _, token in parse.parts)
                if _is_complete(tokens):
                    found.append(replace(parse, parts=((name, tokens),)))
        return _prune(found[::-1])

    def _next(self, start: int, kinds: set[str]) -> list[tuple[Token, float]]:
        """The tokens of these kinds that can come next, each with the cost of the filler words before it."""
        starts = self._past_fillers(start).items()
        return [(token, cost) for at, cost in starts for token in self._tokens[at] if token.kind in kinds]

    def _past_fillers(self, start: int) -> dict[int, float]:
        """The positions that skipping filler words can reach, each with its least cost."""
        costs = {start: 0.0}
        for at in range(start, len(self._tokens)):
            if at > max(costs):
                break
            for token in self._tokens[at] if at in costs else ():
                if token.kind == "filler":
                    # A tiny cost, so that a Well in the scene is a name before it is a filler.
                    cost = costs[at] + token.cost + 0.001
                    costs[token.end] = min(cost, costs.get(token.end, cost))
        return costs


def _consume(token: Token, cost: float, name: str, value: Any) -> Parse:
    is_function_word = token.kind in ("one", "to", "on", "into", "also", "then", "that", "begin", "tell")
    support = -1 if token.cost >= GUESS_COST else 0 if is_function_word else 1
    return Parse(token.end, cost + token.cost, support, ((name, value),))


def _may_follow(before: Token | None, token: Token) -> bool:
    if before and before.kind == "group":
        return token.kind == "number"
    if before and before.said == "every" and token.said == "one":
        return False
    if before and before.kind == "number" and before.cost and token.kind == "name":
        return False
    misheard = token.kind == "number" and token.cost  # "to workers" is not two of them
    return not misheard or (before is not None and before.kind == "name")


def _is_complete(tokens: Description) -> bool:
    if [token.kind for token in tokens[-2:]] == ["ordinal", "group"]:
        return True
    is_dangling = tokens[-1].kind in ("also", "but", "group") or tokens[-1].said in ("a", "an", "my", "our")
    return not is_dangling and any(token.kind not in ("number", "one", "ordinal") for token in tokens)


def _names_units(parse: Parse, *also: str) -> bool:
    kinds = {token.kind for token in parse.parts[0][1]}
    return parse.cost < GUESS_COST and not kinds.isdisjoint(("name", "group", *also))


def _prune(parses: Iterable[Parse]) -> list[Parse]:
    """Keep the cheapest parses for each end position."""
    by_end: dict[int, list[Parse]] = {}
    for parse in sorted(parses, key=lambda parse: round(parse.cost, 3)):
        by_end.setdefault(parse.end, []).append(parse)
    return [parse for same_end in by_end.values() for parse in same_end[:_BEAM_WIDTH]]
