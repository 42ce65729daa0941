"""Member ids: one Blender object, such as an army or a scatterer, can stand for many game entities.

Those are its members, with the ids NAME#0, NAME#1 and so on. This module builds and splits the ids, and
converts them to and from the object references that stored orders hold.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import Any

Members = Mapping[str, Sequence[str]]  # from an object's id to its members' ids


def member_id(owner: str, number: int | str) -> str:
    return f"{owner}#{number}"


def split_id(name: str) -> tuple[str, str]:
    """Split a member's id into its owner's id and its number. Without a `#`, the owner's id is empty."""
    owner, _, number = name.rpartition("#")
    return owner, number


def member_ids(owner: str, numbers: Iterable[int]) -> tuple[str, ...]:
    return tuple(member_id(owner, number) for number in numbers)


def as_runs(numbers: Iterable[int]) -> str:
    """Encode numbers as ranges, such as "0-99,120". Their order is kept, since it breaks ties in the game."""
    runs = ([number for _, number in run] for _, run in groupby(enumerate(numbers), lambda n: n[1] - n[0]))
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def from_runs(text: str) -> list[range]:
    """Decode the text of `as_runs`, skipping any malformed range."""
    ends = (run.split("-") for run in text.split(","))
    return [range(int(run[0]), int(run[-1]) + 1) for run in ends if all(map(str.isdecimal, run))]


def references(names: Iterable[str], object_of: Mapping[str, Any], members: Members) -> list[tuple[Any, str]]:
    """Convert ids to references: each owning object with its members' ranges, or "" for all of them."""

    def owner_of(name: str) -> tuple[str, bool]:
        owner = split_id(name)[0]
        whole, own = object_of.get(owner), object_of[name]
        is_member = owner in members and (whole is own or whole == own)  # Blender's comparison is slow
        return (owner, True) if is_member else (name, False)

    found = []
    for (owner, are_members), group in groupby((name for name in names if name in object_of), owner_of):
        ids = tuple(group)
        is_part = are_members and ids != tuple(members[owner])
        found.append((object_of[owner], as_runs(int(split_id(n)[1]) for n in ids) if is_part else ""))
    return found


def named(owner: str, runs: str, members: Members) -> Sequence[str]:
    """Convert a reference back to ids. Some of them may no longer exist."""
    if owner not in members:
        return (owner,)
    return [name for run in from_runs(runs) for name in member_ids(owner, run)] if runs else members[owner]
