"""Rebuilds how a level changes during a take, from the scene as it is now and the take's patches.

An edit made during play stays in the scene, so the scene holds the value from after it. The take therefore
keeps a baseline for each edited field: its value at the start, and the value that the scene was left with.
While the scene still has that value, a replay starts from the baseline. Once the user has changed the field
with the game stopped, the new value acts from the start. Fields that no patch touches come from the scene.
"""

from bisect import insort_right
from collections.abc import Iterable
from dataclasses import dataclass, field

from ..base.problem import Problem
from ..scenario.orders import LevelEdit
from ..scenario.rule_registry import Rules
from .level_patch import (
    ENTITIES,
    PRESENT,
    SETTINGS,
    TABLES,
    WHOLE_TABLES,
    Fields,
    Level,
    Patch,
    RecordKey,
    changed_fields,
    changes_of,
    fields_of,
    map_references,
    record_of,
)
from .trigger_references import IDS


@dataclass
class Baseline:
    """Holds what a take needs to rebuild one edited record as it was at the start."""

    start: Fields = field(default_factory=dict)  # the edited fields at the take's start
    scene: Fields = field(default_factory=dict)  # and as the scene had them after the last edit
    removed: Fields | None = None  # the whole record, if the scene no longer has it
    index: int = 0  # its place in its section, to which a removed record returns


@dataclass(eq=False)
class EditStep:
    """Holds one patch with its tick, and the `LevelEdit` that applies it to the running game."""

    tick: int
    patch: Patch
    changes: LevelEdit | None = None  # None if the game is not affected, or the patch no longer fits
    problem: Problem | None = None


class LevelHistory:
    """Computes the level at a take's start, and the steps by which it changes from there."""

    def __init__(
        self, scene: Level, baselines: dict[RecordKey, Baseline], steps: Iterable[EditStep] = ()
    ) -> None:
        self.scene = scene  # the level as it was last read from the scene
        self.baselines = baselines
        self.steps = sorted(steps, key=lambda step: step.tick)
        self.problems: list[Problem] = []  # those of the start. Each step has its own
        self._shipped = vars(Rules())
        self._initial: dict[RecordKey, Fields] = {}  # of the records that are patched, with PRESENT
        self._latest: dict[RecordKey, Fields] = {}  # the same, after the last step
        edited: dict[RecordKey, set[str]] = {}
        for step in self.steps:
            for key, fields in step.patch.items():
                edited.setdefault(key, set()).update(fields)
        self.start: Level = {section: dict(records) for section, records in scene.items()}
        for key, names in edited.items():
            self._rewind(key, names)
        self._drop_superseded()
        self._put_back_in_place()
        self._index = {
            section: {name: index for index, name in enumerate(records)}
            for section, records in self.start.items()
        }
        self._replay()

    def record(self, tick: int, scene: Level) -> EditStep | None:
        """Add a step for what differs between this reading of the scene and the last. None if nothing does.

        If there are later steps, their `changes` are worked out again.
        """
        patch: Patch = {}
        for section, records in scene.items():
            old = self.scene[section]
            if old == records:
                continue
            for name in old | records:
                if old.get(name) != records.get(name) and (fields := self._diff((section, name), records)):
                    patch[section, name] = fields
        self.scene = scene
        if not patch:
            return None
        step = EditStep(tick, patch)
        insort_right(self.steps, step, key=lambda step: step.tick)
        if step is self.steps[-1]:
            self._apply(step)
        else:
            self._replay()
        return step

    def tracks(self, section: str) -> dict[str, list[tuple[int, Fields]]]:
        """Return, for each edited record of a section, its fields at the start and after each edit."""
        tracks = {name: [(0, fields)] for (kind, name), fields in self._initial.items() if kind == section}
        for step in self.steps:
            for (kind, name), fields in step.patch.items():
                if kind == section and name in tracks:
                    tracks[name].append((step.tick, tracks[name][-1][1] | fields))
        return tracks

    def _rewind(self, key: RecordKey, edited: set[str]) -> None:
        """Give a record of `start` the values that its edited fields began with."""
        section, name = key
        baseline = self.baselines.get(key, Baseline())
        record = self.scene.get(section, {}).get(name)
        if record is None and baseline.removed is None:
            return  # it was deleted with the game stopped, and its patches are skipped
        now = fields_of(section, record) if record is not None else self._pruned(key, baseline.removed or {})
        now[PRESENT] = record is not None
        unchanged = (each for each in edited & baseline.start.keys() if now.get(each) == baseline.scene[each])
        fields = now | self._pruned(key, {each: baseline.start[each] for each in unchanged})
        try:
            rewound = record_of(key, fields)
        except Problem as problem:
            self.problems.append(problem)
            fields, rewound = now, record
            if record is None:
                return
        self._initial[key] = fields
        if fields[PRESENT]:
            self.start[section][name] = rewound
        else:
            self.start[section].pop(name, None)

    def _drop_superseded(self) -> None:
        """Leave out each removed entity whose id is another entity's from the start, and skip its patches.

        That happens when scenery loses its tag during play, and is tagged as a unit with the game stopped:
        the take records that the scenery goes, but the unit acts from the start.
        """
        sections = [section for section in ENTITIES if section in self.start]
        kept = {name for section in sections for name in self.start[section].keys() & self.scene[section]}
        for section in sections:
            for name in (self.start[section].keys() - self.scene[section]) & kept:
                del self.start[section][name], self._initial[section, name]

    def _put_back_in_place(self) -> None:
        """Move each record that the scene has lost from the end of its section to where it was."""
        for section, records in self.start.items():
            lost = {
                name: self.baselines[section, name].index for name in records.keys() - self.scene[section]
            }
            names = [name for name in records if name not in lost]
            for name in sorted(lost, key=lambda name: (lost[name], name)):
                names.insert(lost[name], name)
            self.start[section] = {name: records[name] for name in names}

    def _pruned(self, key: RecordKey, fields: Fields) -> Fields:
        """Return the fields without their references to rules and unit types that have been deleted."""

        def if_known(section: str, name: str) -> str | None:
            if section == IDS:  # the game reports one that names nothing
                return name
            is_kept = (baseline := self.baselines.get((section, name))) and baseline.removed is not None
            is_known = is_kept or name in self.scene[section] or name in self._shipped.get(section, ())
            return name if is_known else None

        return map_references(key[0], fields, if_known)

    def _diff(self, key: RecordKey, records: dict[str, object]) -> Fields:
        """Return the patch of a record that differs from the last reading, and update its baseline."""
        section, name = key
        baseline = self.baselines.setdefault(key, Baseline())
        old, new = self.scene[section].get(name), records.get(name)
        if old is None and baseline.removed is None and section != "unit_types":
            old = self._shipped.get(section, {}).get(name)  # whose place the new one takes
        if old is not None:
            before = fields_of(section, old) | {PRESENT: True}
        else:
            before = (baseline.removed or fields_of(section, new)) | {PRESENT: False}
        after = before | {PRESENT: False} if new is None else fields_of(section, new) | {PRESENT: True}
        if key not in self._initial:
            # A new rule is kept from the start. It does no harm there, and later edits may come to need it.
            self._initial[key] = self._latest[key] = before | ({PRESENT: True} if section in TABLES else {})
        patch = changed_fields(before, after)
        baseline.start |= {each: self._initial[key].get(each) for each in patch}
        baseline.scene |= patch
        baseline.removed = before if new is None else None
        baseline.index = self._index[section].get(name, 0)
        return patch

    def _replay(self) -> None:
        self._latest = dict(self._initial)
        for step in self.steps:
            self._apply(step)

    def _apply(self, step: EditStep) -> None:
        """Lay a step's patch over the latest state, and fill in its `changes`."""
        patched = {
            key: self._latest[key] | self._pruned(key, fields)
            for key, fields in step.patch.items()
            if key in self._latest
        }
        try:
            step.changes, step.problem = self._changes(patched), None
            self._latest |= patched
        except Problem as problem:
            step.changes, step.problem = None, problem

    def _changes(self, patched: dict[RecordKey, Fields]) -> LevelEdit | None:
        """Return the edit that gives the game these patched records, or None if none concerns it."""
        level: Level = {}
        removed = []
        for key, fields in patched.items():
            section, name = key
            if section in WHOLE_TABLES:
                level[section] = level.get(section) or self._whole_table(section, patched)
            elif fields[PRESENT] and section in SETTINGS | TABLES | ENTITIES:
                level.setdefault(section, {})[name] = record_of(key, fields)
            elif section in ENTITIES and self._latest[key][PRESENT]:
                removed.append(name)
            elif section != "unit_types" and name in self._shipped.get(section, ()):
                level.setdefault(section, {})[name] = self._shipped[section][name]  # which comes back
        return changes_of(level, tuple(removed)) if level or removed else None

    def _whole_table(self, section: str, patched: dict[RecordKey, Fields]) -> dict[str, object]:
        table = dict(self.start[section])
        for key, fields in (self._latest | patched).items():
            if key[0] == section and fields[PRESENT]:
                table[key[1]] = record_of(key, fields)
            elif key[0] == section:
                table.pop(key[1], None)
        return table
