"""Shortens long names for a narrow list, by dropping the words that tell them apart least."""

import re
from collections import Counter
from collections.abc import Sequence

_SEPARATORS = re.compile(r"[|_\s]+")


def short_labels(names: Sequence[str], letters: int) -> dict[str, str]:
    """Return a label for each name, of at most so many letters where that leaves them all different."""
    words = {name: list(dict.fromkeys(filter(None, _SEPARATORS.split(name)))) for name in names}
    uses = Counter(word for each in words.values() for word in each)
    labels, taken = {}, set(names)
    for name, kept in words.items():
        label = name
        for word in sorted((word for word in kept if uses[word] > 1), key=lambda word: -uses[word]):
            shorter = [each for each in kept if each != word]
            if len(label) > letters and shorter and " ".join(shorter) not in taken:
                kept, label = shorter, " ".join(shorter)
        labels[name] = label
        taken.add(label)
    return labels
