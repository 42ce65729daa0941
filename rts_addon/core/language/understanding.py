"""From a sentence to what it orders, or to the reason why it orders nothing."""

import re
from collections import Counter
from dataclasses import replace

from ..problem import Problem
from ..schema import label_of
from ..world import World
from .commands import Commands
from .grammar import Parser, Reading
from .phrases import DESCRIBING, NEGATIONS, VERBS
from .roster import Roster
from .senses import SLIP, Lexicon, Sense
from .situation import Situation, Understood
from .words import number_of, singular, words_of

MOST_WORDS = 40
MOST_READINGS = 12
EXAMPLES = 'Try "select all workers", "go there" or "stop"'
TIE = 0.05  # of doubt
MOST_HINTS = 36  # Whisper reads about 200 tokens of a hint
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
) -> Understood:
    """The caller gives the orders. Raises a Problem for what is no order, or is ambiguous."""
    text, situation = _point_at_coordinates(text, situation or Situation())
    words = _said_once(words_of(text))
    if not 0 < len(words) <= MOST_WORDS:
        raise Problem("", "That is too long for an order" if words else "Nothing was said", EXAMPLES)
    roster = Roster(world, situation.scenery)
    lexicon = Lexicon(world, roster)
    senses = lexicon.read(words)
    if not (readings := Parser(senses).readings()):
        raise _why_not(words, lexicon, senses)
    if spoken and words[0] == "the":  # "the goblins attacked the giant" sounds just like an order
        raise Problem("", "That sounds like a remark", 'Start an order without "the"')

    # A reading that fails gives way to one that is about as sure, and never to a wilder guess.
    found: list[tuple[Reading, Understood]] = []
    problems = []
    for reading in readings[:MOST_READINGS]:
        if reading.doubt > (found[0][0].doubt + TIE if found else readings[0].doubt + SLIP - TIE):
            break
        try:
            found.append((reading, Commands(text, world, roster, situation).understand(reading.clauses)))
        except Problem as problem:
            problems.append(problem)
        if found and found[0][0].doubt < SLIP:
            break
    if not found:
        raise problems[0]
    (_, best), *rivals = found
    for _, rival in rivals:
        if replace(rival, sentence=best.sentence) != best:
            raise Problem("", f'That could be "{best.sentence}" or "{rival.sentence}"', "Say it again")
    return best


def hint_for(world: World, situation: Situation | None = None) -> str:
    """The scene's words, for `rts listen --hint`. The commonest names come first."""
    roster = Roster(world, (situation or Situation()).scenery)
    units, rules = world.units, world.rules
    names = Counter(" ".join(words_of(name.rstrip("0123456789"))) for name in roster.ids)
    abilities = [label_of(name, rules.abilities[name]) for kind in units.types for name in kind.abilities]
    topics = [study.label for team in roster.teams[:1] for study in world.research(team).values()]
    plurals = [label_of(name).removesuffix("s") + "s" for name in units.type_names if name]
    titles = [*plurals, *abilities, *topics, *(name for name, _ in names.most_common(MOST_HINTS))]
    once = {singular(title.lower()): title.title() for title in reversed(titles) if title}
    scene = [title for title in dict.fromkeys(map(str.title, titles)) if title in once.values()][:MOST_HINTS]
    return f"Game orders for {', '.join(scene)}. {SAMPLE_ORDERS}"


def _point_at_coordinates(text: str, situation: Situation) -> tuple[str, Situation]:
    """ "Go to 5, -3" is "go there" with the pointer put there. A script has no other."""
    found, pointing = (
        list(_COORDINATES.finditer(text)),
        {*DESCRIBING["here"], *DESCRIBING["that"], "those", "these"},
    )
    if len(found) != 1 or pointing.intersection(words_of(text)):
        return text, situation
    point = float(found[0][2]), float(found[0][3])
    return _COORDINATES.sub(r"\1 there ", text), replace(situation, point=point, pointed=None)


def _said_once(words: list[str]) -> list[str]:
    """People and recognisers repeat themselves: "stop, stop!", "go there, go there"."""
    for length in range(1, min(len(words) // 2, MOST_WORDS) + 1):
        if words == words[:length] * (len(words) // length):
            return words[:length]
    pairs = zip(["", *words], words, strict=False)
    return [word for before, word in pairs if word != before or number_of([word]) is not None or word == "oh"]


def _why_not(words: list[str], lexicon: Lexicon, senses: list[list[Sense]]) -> Problem:
    if words in (["help"], ["what", "can", "i", "say"]):
        return Problem("", "Say who, and then what", f'{EXAMPLES}, or "workers, get wood"')
    if negation := next((word for word in words if word in NEGATIONS), None):
        return Problem("", f'A sentence with "{negation}" is no order', 'To call one off, say "stop"')
    if strange := list(dict.fromkeys(word for word in words if lexicon.is_strange(word))):
        listed = ", ".join(f'"{word}"' for word in strange[:3])
        return Problem("", f"That is no order: the game does not know {listed}", EXAMPLES)
    endings = {sense.kind for starting in senses for sense in starting if sense.end == len(words)}
    if endings & {*VERBS, "to", "group"}:
        return Problem("", f'Something has to follow "{words[-1]}"', EXAMPLES)
    return Problem("", "That is no order", EXAMPLES)
