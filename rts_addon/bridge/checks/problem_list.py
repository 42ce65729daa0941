"""The list of problems as the user sees it: like ones merged, and without those that were dismissed."""

from collections.abc import Iterable
from dataclasses import dataclass
from zlib import crc32

from bpy.types import Scene

from ...core.base.problem import Problem
from .scene_check import NO_UNITS


@dataclass(frozen=True)
class ProblemGroup:
    """Problems with the same fault and remedy, such as twelve walls that are hidden."""

    problems: list[Problem]

    @property
    def keys(self) -> str:
        """What `dismiss` takes."""
        return " ".join(map(_key_of, self.problems))

    @property
    def stops_play(self) -> bool:
        return self.problems[0] is NO_UNITS


def open_problems(scene: Scene, by_heading: dict[str, list[Problem]]) -> dict[str, list[ProblemGroup]]:
    """Return the groups of problems that have not been dismissed, under each heading that has any."""
    dismissed = set(scene.rts.dismissed_problems.split())
    groups = {
        heading: _merged(problem for problem in problems if _key_of(problem) not in dismissed)
        for heading, problems in by_heading.items()
    }
    return {heading: found for heading, found in groups.items() if found}


def dismiss(scene: Scene, keys: str) -> None:
    """Leave these problems out of the list. The same fault in another object still shows."""
    scene.rts.dismissed_problems = " ".join(sorted({*scene.rts.dismissed_problems.split(), *keys.split()}))


def _merged(problems: Iterable[Problem]) -> list[ProblemGroup]:
    groups: dict[tuple[str, str], ProblemGroup] = {}
    for problem in problems:
        groups.setdefault((problem.fault, problem.remedy), ProblemGroup([])).problems.append(problem)
    return list(groups.values())


def _key_of(problem: Problem) -> str:
    return f"{crc32(str(problem).encode(errors='replace')):08x}"
