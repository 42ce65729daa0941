"""Builds a token lattice: everything that each run of words in a sentence might mean, with a cost.

"Mine" may be a verb or a place, and "guard" a verb or a unit type, so the choice is left to the parser.
Mistyped and misheard words are matched by edit distance and by phonetic key, at a higher cost.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from ..base.known_names import label_of
from ..world import World
from . import phrases
from .entity_index import EntityIndex
from .words import NUMBERS, SCALES, edit_distance, number_of, phonetic_key, singular, words_of

LONGEST_PHRASE = 6  # words
# The costs of inexact matches.
VARIANT_COST = 0.1  # another spacing, number or spelling of the same sound
TYPO_COST = 0.4  # so near that it can hardly be another word
GUESS_COST = 1.0  # may well be another word, so the rest of the sentence has to bear it out

_GUESSABLE = {*phrases.VERBS, "name", "job", "formation", "stance", "ability", "topic", "playback"}
_GUESSABLE |= {"group", "idle", "enemy", "nearest", "wounded", "unit", "all", "formation_word", "stance_word"}
_GUESSABLE |= {"selected", "between", "facing"}
_VERB_KINDS = {*phrases.VERBS, "job", "ability"}
# In a sentence that starts with one of these, "attacked" or "stops" is narration, and no misheard order.
_NARRATIVE_STARTS = (
    "the",
    "it",
    "they",
    "that",
    "this",
    "my",
    "our",
    "you",
    "everyone",
    "everybody",
    "someone",
    "a",
)


@dataclass(frozen=True)
class Token:
    """One possible meaning of a run of words: an edge of the lattice."""

    kind: str
    value: Any
    end: int  # the index of the next word
    cost: float = 0.0
    said: str = ""


class Lexicon:
    """The fixed phrases and the names of one scene, indexed by their letters without spaces."""

    def __init__(self, world: World, entities: EntityIndex) -> None:
        self._entries: dict[str, dict[str, list[Any]]] = {}  # by letters and kind, the values
        self._phrases: set[str] = set()
        for kind, listed in phrases.FIXED.items():
            self._learn(kind, None, listed)
        for kind, table in (("playback", phrases.PLAYBACK), ("stance", phrases.STANCES)):
            for name, listed in table.items():
                self._learn(kind, name, listed)
        for rank, word in enumerate(phrases.ORDINALS, 1):
            self._learn("ordinal", rank, [word])
        for name, job in world.rules.job_types.items():
            verbs = [word for title in (name, label_of(name, job)) for word in words_of(title)[:1]]
            verbs += [verb.removesuffix("e") + "ing" for verb in verbs] + phrases.JOB_VERBS.get(name, [])
            self._learn("job", name, [name, label_of(name, job), *verbs])
        self._learn_titles("formation", world.rules.formations)
        for name, listed in phrases.FORMATIONS.items():
            self._learn("formation", name, [word for word in listed if word not in world.rules.formations])
        self._learn_titles("ability", world.rules.abilities)
        self._learn_titles("topic", world.research(entities.teams[0]) if entities.teams else {})
        if buildings := world.buildings:
            for kind, listed in phrases.BUILDING_VERBS.items():
                self._learn(kind, None, listed)
            self._learn_titles(
                "trainee", {name: None for each in buildings for name in world.train_options(each)}
            )
            self._learn_titles("building_type", world.rules.building_types)
        self._names = entities.vocabulary()
        for word in self._names:
            self._entries.setdefault(word, {})["name"] = [word]
        self._phrase_words = {word for phrase in self._phrases for word in phrase.split()} | {
            *NUMBERS,
            *SCALES,
        }

    def _stands_alone(self, word: str) -> bool:
        """Whether the word is a whole phrase, a number or a name."""
        return word in self._phrases or word in NUMBERS or word.isdecimal() or singular(word) in self._names

    def is_unknown(self, word: str) -> bool:
        """Whether the word means nothing alone, and is no part of a longer phrase either."""
        return word not in self._phrase_words and not self._stands_alone(word)

    def read(self, words: list[str]) -> list[list[Token]]:
        """Return the lattice: for each word, the tokens that start there."""
        is_narrative = words[0] in _NARRATIVE_STARTS
        tokens: list[list[Token]] = [[] for _ in range(len(words) + 1)]
        for start in range(len(words)):
            for end in range(start + 1, min(start + LONGEST_PHRASE, len(words)) + 1):
                part = words[start:end]
                found = list(self._exact_matches(part))
                unknown = {word for word in part if not self._stands_alone(word)}
                if len(part) <= 3 and unknown and not unknown & phrases.NEGATIONS:
                    near = self._fuzzy_matches("".join(part), joined=len(part) - 1)
                    if unknown <= phrases.EVERYDAY:  # at most the end of a name: "heal or" for "healer"
                        near = [miss for miss in near if miss[0] == "name" and part[0] not in unknown]
                    found += [
                        miss for miss in near if not (is_narrative and _is_inflected_verb(part[-1], miss[0]))
                    ]
                said = " ".join(part)
                tokens[start] += [Token(kind, value, end, cost, said) for kind, value, cost in found]
        return tokens

    def _learn(self, kind: str, value: Any, listed: Iterable[str]) -> None:
        for words in filter(None, map(words_of, listed)):
            self._phrases.add(" ".join(words))
            values = self._entries.setdefault("".join(words), {}).setdefault(kind, [])
            values += [value] * (value not in values)

    def _learn_titles(self, kind: str, table: dict[str, Any]) -> None:
        """Learn each entry by name, by label, and by any word of those that is not another's title."""
        titles = {name: (name, label_of(name, entry)) for name, entry in table.items()}
        whole = {"".join(words_of(title)) for pair in titles.values() for title in pair}
        for name, pair in titles.items():
            parts = [word for title in pair for word in words_of(title) if len(word) > 3]
            plain = [word for word in parts if word not in whole and word not in ("unit", "back", "switch")]
            self._learn(kind, name, [*pair, *plain])

    def _exact_matches(self, part: list[str]) -> Iterator[tuple[str, Any, float]]:
        """Yield the kind, value and cost of each entry that these words or their homophones spell."""
        said = " ".join(part)
        alike = [word for word, others in phrases.SOUND_ALIKES.items() if said in others]
        for words, cost in [(part, 0.0), *(([word], TYPO_COST) for word in alike)]:
            if (number := number_of(words)) is not None:
                yield "number", number, cost
            letters = "".join(str(NUMBERS.get(word, word)) for word in words)  # "armour two"
            for spelling in {"".join(words), letters}:
                spaced = " ".join(words) in self._phrases or len(words) == 1
                if spaced or (len(spelling) > 4 and not phrases.NEGATIONS.intersection(words)):
                    yield from self._entry(spelling, cost + VARIANT_COST * (not spaced))
        letters = "".join(part)
        for other in {singular(letters), letters + "s"} - {letters}:
            for kind, value, _ in self._entry(other, 0):
                if kind in ("formation", "topic", "trainee") or (kind == "name" and other != letters + "s"):
                    yield kind, value, VARIANT_COST * (len(part) > 1 or kind != "name")

    def _entry(self, letters: str, cost: float) -> Iterator[tuple[str, Any, float]]:
        for kind, values in self._entries.get(letters, {}).items():
            yield (
                kind,
                values[0] if kind in ("name", "stance", "playback", "ordinal") else tuple(values),
                cost,
            )

    def _fuzzy_matches(self, said: str, joined: int) -> list[tuple[str, Any, float]]:
        """Find near misses. The more words were joined to make `said`, the longer a match has to be."""
        found: dict[tuple[str, Any], float] = {}
        for form in {said, singular(said)}:
            letters, sound = set(form), phonetic_key(form)
            for entry in self._entries:
                if abs(len(entry) - len(form)) > 3 or len(entry) < 2 + 3 * joined:
                    continue
                alike = len(sound) > 1 + joined and phonetic_key(entry) == sound
                if (alike or len(letters.symmetric_difference(entry)) <= 3) and (
                    cost := _mismatch_cost(form, entry, alike, joined > 0)
                ):
                    for kind, value, _ in self._entry(entry, cost):
                        if kind in _GUESSABLE or (kind in ("here", "then", "filler") and cost < GUESS_COST):
                            found[kind, value] = min(cost, found.get((kind, value), cost))
        return [(kind, value, cost) for (kind, value), cost in found.items()]


def _is_inflected_verb(word: str, kind: str) -> bool:
    return kind in _VERB_KINDS and word.endswith(("ed", "s", "ing"))


def _mismatch_cost(said: str, entry: str, alike: bool, joined: bool) -> float | None:
    """The cost of taking `said` for `entry`, or None if they are too unlike.

    Of two guesses, the one that needs fewer edits or sounds alike costs less.
    """
    edits = edit_distance(said, entry)
    inflected = said in (entry + "s", entry + "d", entry + "ed", entry + entry[-1] + "ed")
    if edits == 1 and not inflected and not joined and (len(entry) > 5 or sorted(said) == sorted(entry)):
        return TYPO_COST
    if len(said) < 3 or len(entry) < 3:
        return None
    allowed = (len(entry) > 3 or len(said) > 3) + (len(entry) > 6 and not joined)
    if inflected or edits <= allowed or (alike and edits <= (max(len(entry), len(said)) + 1) // 2):
        return GUESS_COST + 0.1 * edits + 0.15 * (not alike and not inflected)
    return None
