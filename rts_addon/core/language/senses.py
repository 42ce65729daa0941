"""All that each stretch of a sentence might mean. The grammar chooses.

"Mine" may be a verb or a place, and "guard" a verb or a unit type, so no word is settled on its own.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from ..schema import label_of
from ..world import World
from . import phrases
from .roster import Roster
from .words import NUMBERS, SCALES, number_of, singular, slips_between, sound_of, words_of

LONGEST_PHRASE = 6  # words
# Doubts.
RESPELT = 0.1  # another spacing, number or spelling of the same sound
SLIP = 0.4  # hardly another word
GUESS = 1.0  # may well be another word, so the rest of the sentence has to bear it out

_GUESSABLE = {*phrases.VERBS, "name", "job", "formation", "stance", "ability", "topic", "playback"}
_GUESSABLE |= {"group", "idle", "enemy", "nearest", "wounded", "unit", "all", "formation_word", "stance_word"}
_GUESSABLE |= {"selected", "between", "facing"}
_ACTING = {*phrases.VERBS, "job", "ability"}
# After these "attacked" or "stops" tells of something, and is no misheard order.
_TELLING = ("the", "it", "they", "that", "this", "my", "our", "you", "everyone", "everybody", "someone", "a")


@dataclass(frozen=True)
class Sense:
    kind: str
    value: Any
    end: int  # the index of the next word
    doubt: float = 0.0
    said: str = ""


class Lexicon:
    def __init__(self, world: World, roster: Roster) -> None:
        self._entries: dict[str, dict[str, list[Any]]] = {}  # by letters and kind, the values
        self._spaced: set[str] = set()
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
        self._learn_titles("topic", world.research(roster.teams[0]) if roster.teams else {})
        self._names = roster.vocabulary()
        for word in self._names:
            self._entries.setdefault(word, {})["name"] = [word]
        self._known = {word for phrase in self._spaced for word in phrase.split()} | {*NUMBERS, *SCALES}

    def knows(self, word: str) -> bool:
        return word in self._spaced or word in NUMBERS or word.isdecimal() or singular(word) in self._names

    def is_strange(self, word: str) -> bool:
        return word not in self._known and not self.knows(word)

    def read(self, words: list[str]) -> list[list[Sense]]:
        """For each word, the senses that start there."""
        telling = words[0] in _TELLING
        senses: list[list[Sense]] = [[] for _ in range(len(words) + 1)]
        for start in range(len(words)):
            for end in range(start + 1, min(start + LONGEST_PHRASE, len(words)) + 1):
                part = words[start:end]
                found = list(self._meanings(part))
                unknown = {word for word in part if not self.knows(word)}
                if len(part) <= 3 and unknown and not unknown & phrases.NEGATIONS:
                    near = self._near("".join(part), joined=len(part) - 1)
                    if unknown <= phrases.EVERYDAY:  # at most the end of a name: "heal or" for "healer"
                        near = [miss for miss in near if miss[0] == "name" and part[0] not in unknown]
                    found += [miss for miss in near if not (telling and _tells(part[-1], miss[0]))]
                said = " ".join(part)
                senses[start] += [Sense(kind, value, end, doubt, said) for kind, value, doubt in found]
        return senses

    def _learn(self, kind: str, value: Any, listed: Iterable[str]) -> None:
        for words in filter(None, map(words_of, listed)):
            self._spaced.add(" ".join(words))
            values = self._entries.setdefault("".join(words), {}).setdefault(kind, [])
            values += [value] * (value not in values)

    def _learn_titles(self, kind: str, table: dict[str, Any]) -> None:
        """By name and label, and by any word of them that is not the whole title of another."""
        titles = {name: (name, label_of(name, entry)) for name, entry in table.items()}
        whole = {"".join(words_of(title)) for pair in titles.values() for title in pair}
        for name, pair in titles.items():
            parts = [word for title in pair for word in words_of(title) if len(word) > 3]
            plain = [word for word in parts if word not in whole and word not in ("unit", "back", "switch")]
            self._learn(kind, name, [*pair, *plain])

    def _meanings(self, part: list[str]) -> Iterator[tuple[str, Any, float]]:
        said = " ".join(part)
        alike = [word for word, others in phrases.SOUND_ALIKES.items() if said in others]
        for words, doubt in [(part, 0.0), *(([word], SLIP) for word in alike)]:
            if (number := number_of(words)) is not None:
                yield "number", number, doubt
            letters = "".join(str(NUMBERS.get(word, word)) for word in words)  # "armour two"
            for spelling in {"".join(words), letters}:
                spaced = " ".join(words) in self._spaced or len(words) == 1
                if spaced or (len(spelling) > 4 and not phrases.NEGATIONS.intersection(words)):
                    yield from self._entry(spelling, doubt + RESPELT * (not spaced))
        letters = "".join(part)
        for other in {singular(letters), letters + "s"} - {letters}:
            for kind, value, _ in self._entry(other, 0):
                if kind in ("formation", "topic") or (kind == "name" and other != letters + "s"):
                    yield kind, value, RESPELT * (len(part) > 1 or kind != "name")

    def _entry(self, letters: str, doubt: float) -> Iterator[tuple[str, Any, float]]:
        for kind, values in self._entries.get(letters, {}).items():
            yield (
                kind,
                values[0] if kind in ("name", "stance", "playback", "ordinal") else tuple(values),
                doubt,
            )

    def _near(self, said: str, joined: int) -> list[tuple[str, Any, float]]:
        """The more words were joined to make it, the longer a match has to be."""
        found: dict[tuple[str, Any], float] = {}
        for form in {said, singular(said)}:
            letters, sound = set(form), sound_of(form)
            for entry in self._entries:
                if abs(len(entry) - len(form)) > 3 or len(entry) < 2 + 3 * joined:
                    continue
                alike = len(sound) > 1 + joined and sound_of(entry) == sound
                if (alike or len(letters.symmetric_difference(entry)) <= 3) and (
                    doubt := _doubt(form, entry, alike, joined > 0)
                ):
                    for kind, value, _ in self._entry(entry, doubt):
                        if kind in _GUESSABLE or (kind in ("here", "then", "filler") and doubt < GUESS):
                            found[kind, value] = min(doubt, found.get((kind, value), doubt))
        return [(kind, value, doubt) for (kind, value), doubt in found.items()]


def _tells(word: str, kind: str) -> bool:
    return kind in _ACTING and word.endswith(("ed", "s", "ing"))


def _doubt(said: str, entry: str, alike: bool, joined: bool) -> float | None:
    """None if it is too far. Of two guesses, the one that is nearer or sounds alike has less doubt."""
    slips = slips_between(said, entry)
    inflected = said in (entry + "s", entry + "d", entry + "ed", entry + entry[-1] + "ed")
    if slips == 1 and not inflected and not joined and (len(entry) > 5 or sorted(said) == sorted(entry)):
        return SLIP
    if len(said) < 3 or len(entry) < 3:
        return None
    allowed = (len(entry) > 3 or len(said) > 3) + (len(entry) > 6 and not joined)
    if inflected or slips <= allowed or (alike and slips <= (max(len(entry), len(said)) + 1) // 2):
        return GUESS + 0.1 * slips + 0.15 * (not alike and not inflected)
    return None
