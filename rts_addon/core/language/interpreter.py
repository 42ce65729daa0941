"""Interprets a sentence: parses it, tries the cheapest parses against the scene, or explains the failure."""

import re
from collections import Counter
from dataclasses import replace

from ..base.known_names import label_of
from ..base.problem import Problem
from ..world import World
from .entity_index import EntityIndex
from .grammar import Parse, SentenceParser
from .lexicon import TYPO_COST, Lexicon, Token
from .order_builder import OrderBuilder
from .phrases import DESCRIBING, NEGATIONS, VERBS
from .situation import Interpretation, Situation
from .words import number_of, singular, words_of

MAX_WORDS = 40
MAX_PARSES = 12
EXAMPLES = 'Try "select all workers", "go there" or "stop"'
TIE_COST = 0.05  # parses whose costs are this near are equally likely
MAX_HINTS = 36  # Whisper reads about 200 tokens of a hint
_NUMBER = r"([-+]?\d{1,9}(?:\.\d+)?)"
_COORDINATES = re.compile(
    rf"\b(to|at)\s+[(\[]?\s*{_NUMBER}(?:\s*,\s*|\s+){_NUMBER}(?![\d.]?\d)", re.IGNORECASE
)
SAMPLE_ORDERS = (
    "Select all idle units. Group two, go there, then patrol here. Get wood, food, minerals. Chop, mine, "
    "harvest berries, build, repair, follow, escort, attack, research. Form a line, wedge, column, circle. "
    "Be defensive, aggressive, passive. Hold position. Halt."
)


def understand(
    text: str, world: World, situation: Situation | None = None, spoken: bool = False
) -> Interpretation:
    """Return what a sentence asks for. The caller gives the orders.

    A sentence that is no order, or is ambiguous, raises a Problem.
    """
    text, situation = _point_at_coordinates(text, situation or Situation())
    words = _without_repeats(words_of(text))
    if not 0 < len(words) <= MAX_WORDS:
        raise Problem("", "That is too long for an order" if words else "Nothing was said", EXAMPLES)
    entities = EntityIndex(world, situation.scenery)
    lexicon = Lexicon(world, entities)
    tokens = lexicon.read(words)
    if not (parses := SentenceParser(tokens).parses()):
        raise _explain_failure(words, lexicon, tokens)
    if spoken and words[0] == "the":  # "the goblins attacked the giant" sounds just like an order
        raise Problem("", "That sounds like a remark", 'Start an order without "the"')

    # A parse that fails gives way to one of about the same cost, and never to a wilder guess.
    found: list[tuple[Parse, Interpretation]] = []
    problems = []
    for parse in parses[:MAX_PARSES]:
        if parse.cost > (found[0][0].cost + TIE_COST if found else parses[0].cost + TYPO_COST - TIE_COST):
            break
        try:
            found.append((parse, OrderBuilder(text, world, entities, situation).understand(parse.clauses)))
        except Problem as problem:
            problems.append(problem)
        if found and found[0][0].cost < TYPO_COST:
            break
    if not found:
        raise problems[0]
    (_, best), *rivals = found
    for _, rival in rivals:
        if replace(rival, sentence=best.sentence) != best:
            raise Problem("", f'That could be "{best.sentence}" or "{rival.sentence}"', "Say it again")
    return best


def hint_for(world: World, situation: Situation | None = None) -> str:
    """Build the prompt for `rts listen --hint` from the scene's words, the commonest names first."""
    entities = EntityIndex(world, (situation or Situation()).scenery)
    units, rules = world.units, world.rules
    names = Counter(" ".join(words_of(name.rstrip("0123456789"))) for name in entities.ids)
    abilities = [label_of(name, rules.abilities[name]) for kind in units.types for name in kind.abilities]
    topics = [study.label for team in entities.teams[:1] for study in world.research(team).values()]
    plurals = [label_of(name).removesuffix("s") + "s" for name in units.type_names if name]
    titles = [*plurals, *abilities, *topics, *(name for name, _ in names.most_common(MAX_HINTS))]
    once = {singular(title.lower()): title.title() for title in reversed(titles) if title}
    scene = [title for title in dict.fromkeys(map(str.title, titles)) if title in once.values()][:MAX_HINTS]
    return f"Game orders for {', '.join(scene)}. {SAMPLE_ORDERS}"


def _point_at_coordinates(text: str, situation: Situation) -> tuple[str, Situation]:
    """Rewrite "go to 5, -3" as "go there" with the pointer at that place, since a script has no pointer."""
    found = list(_COORDINATES.finditer(text))
    pointing = {*DESCRIBING["here"], *DESCRIBING["that"], "those", "these"}
    if len(found) != 1 or pointing.intersection(words_of(text)):
        return text, situation
    point = float(found[0][2]), float(found[0][3])
    return _COORDINATES.sub(r"\1 there ", text), replace(situation, point=point, pointed=None)


def _without_repeats(words: list[str]) -> list[str]:
    """Drop the repeats that people and recognisers make: "stop, stop!", "go there, go there"."""
    for length in range(1, min(len(words) // 2, MAX_WORDS) + 1):
        if words == words[:length] * (len(words) // length):
            return words[:length]
    pairs = zip(["", *words], words, strict=False)
    return [word for before, word in pairs if word != before or number_of([word]) is not None or word == "oh"]


def _explain_failure(words: list[str], lexicon: Lexicon, tokens: list[list[Token]]) -> Problem:
    if words in (["help"], ["what", "can", "i", "say"]):
        return Problem("", "Say who, and then what", f'{EXAMPLES}, or "workers, get wood"')
    if negation := next((word for word in words if word in NEGATIONS), None):
        return Problem("", f'A sentence with "{negation}" is no order', 'To call one off, say "stop"')
    if unknown := list(dict.fromkeys(word for word in words if lexicon.is_unknown(word))):
        listed = ", ".join(f'"{word}"' for word in unknown[:3])
        return Problem("", f"That is no order: the game does not know {listed}", EXAMPLES)
    endings = {token.kind for starting in tokens for token in starting if token.end == len(words)}
    if endings & {*VERBS, "to", "group"}:
        return Problem("", f'Something has to follow "{words[-1]}"', EXAMPLES)
    return Problem("", "That is no order", EXAMPLES)
