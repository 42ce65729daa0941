"""Normalises words, and measures how alike two are in spelling and in sound."""

import re
import unicodedata
from functools import lru_cache

_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "æ": "ae", "œ": "oe", "&": " and "}
)
_APOSTROPHES = re.compile("['`\u2019\u02bc]")
_WORD = re.compile(r"\d{1,9}|[^\W\d_]+")
_CAMEL_CASE_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_PLURALS = [
    (re.compile(ending + "$"), singular)
    for ending, singular in (
        ("(?<=..)(ies|ie)", "y"),
        ("(?<=[lr])ves", "f"),
        ("(?<=ie|ea)ves", "f"),
        ("men", "man"),
        ("(?<=sh|ch|ss|us)es?", ""),
        ("(?<=[xo])es?", ""),
        ("(?<=.[^su])s", ""),
    )
]
_SOUNDS = [
    (re.compile(spelling), sound)
    for spelling, sound in (
        ("^[kg]n", "n"),
        ("^wr", "r"),
        ("ph|v", "f"),
        ("(?<=.)gh", ""),
        ("t?ch|sh|dg|j|g(?=[ei])", "J"),
        ("c(?=[eiy])|z", "s"),
        ("x", "ks"),
        ("[cqg]", "k"),
        ("th|d", "t"),
        ("b", "p"),
        ("m", "n"),
        ("^h?[aeiou]", "A"),
        ("(?<=.)[aeiouywh]", ""),
        (r"(.)\1+", r"\1"),
    )
]
_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBERS = {word: value for value, word in enumerate(_SMALL.split())}
NUMBERS |= {word: 20 + 10 * index for index, word in enumerate(_TENS.split())}
SCALES = {"hundred": 100, "thousand": 1000}


def words_of(text: str) -> list[str]:
    """Split text into words without case, accents or punctuation. A run of digits is a word of its own."""
    letters = unicodedata.normalize("NFKD", _APOSTROPHES.sub("", text)).casefold().translate(_LETTERS)
    if not letters.isascii():
        letters = "".join(letter for letter in letters if not unicodedata.category(letter).startswith("M"))
    return _WORD.findall(letters)


@lru_cache(maxsize=1 << 16)
def name_words(name: str) -> tuple[str, ...]:
    """Split an object name into singular words: "GoblinArchers_left.001" gives goblin, archer and left."""
    return tuple(
        singular(word) for word in words_of(_CAMEL_CASE_BREAK.sub(" ", name)) if not word.isdecimal()
    )


def singular(word: str) -> str:
    """Stem a word so that its singular and plural are equal. The stem need not be English."""
    for ending, replacement in _PLURALS:
        if ending.search(word):
            return ending.sub(replacement, word)
    return word


@lru_cache(maxsize=1 << 16)
def phonetic_key(word: str) -> str:
    """A Metaphone-like key: the word's consonants, with those that a recogniser confuses merged."""
    for spelling, sound in _SOUNDS:
        word = spelling.sub(sound, word)
    return word


def edit_distance(first: str, second: str) -> int:
    """The Damerau-Levenshtein distance, in its optimal string alignment form."""
    before: list[int] = []
    above = list(range(len(second) + 1))
    for i, a in enumerate(first, 1):
        row = [i]
        for j, b in enumerate(second, 1):
            row.append(min(above[j] + 1, row[-1] + 1, above[j - 1] + (a != b)))
            if i > 1 and j > 1 and a == second[j - 2] and b == first[i - 2]:
                row[j] = min(row[j], before[j - 2] + 1)
        before, above = above, row
    return above[-1]


def number_of(words: list[str]) -> int | None:
    """The number that these words spell, or None: "7", "twenty one", or "zero zero three" for Tree.003."""
    while len(words) > 1 and words[0] in ("zero", "oh", "o", "0"):
        words = words[1:]
    if len(words) == 1 and words[0].isdecimal():
        return int(words[0])
    total, room = 0, 10**6  # each word has to fit below the one before
    for word in words:
        if word in SCALES and total < SCALES[word]:
            total, room = (total or 1) * SCALES[word], SCALES[word]
        elif NUMBERS.get(word, room) < room:
            total, room = total + NUMBERS[word], 10 if NUMBERS[word] >= 20 else 0
        else:
            return None
    return total
