"""Converts a unit type's animation states and transitions between stored properties and the core's data.

A wire is the stored entry of one state, with the actions that it plays.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, cast

import bpy

from ...core.base.known_names import label_of
from ...core.base.problem import Problem
from ...core.base.spelling import NameIndex
from ...core.scenario.animation.clips import AnimationSpec, StateKeys, check_ends
from ...core.scenario.animation.conditions import CONDITIONS
from ...core.scenario.animation.states import (
    MACHINES,
    OPTIONAL_STATES,
    STATES,
    TRANSITIONS,
    USUAL_STATES,
    Machine,
    Playback,
    State,
    Transition,
    on_request,
)
from ..blender.change_tracker import changes
from ..protocols import TransitionProperties, UnitTypeProperties, WireProperties
from .rule_names import same_rule, unit_types_in

USUAL_HIT = State.hit
LISTED = (
    *("idle", "walk", "run", "carry", "chop", "mine", "harvest", "gather", "build", "attack", "shoot"),
    *OPTIONAL_STATES,
    *("skill", "cast", "hit", "stunned", "death"),
)


def state_names(unit_type: UnitTypeProperties) -> list[str]:
    """The states that a skill or a job type can name: the usual ones, then the user's own."""
    stored = [wire.name for wire in wires(unit_type)]
    usual = [name for name in LISTED if name in stored or name not in OPTIONAL_STATES]
    return list(dict.fromkeys([*usual, *stored]))


def state_meant(entry: Any) -> str:
    """Return the state that a skill, a job type or an ability names, in any spelling."""
    typed, owner = entry.state.strip(), entry.id_data
    if not typed or typed in LISTED:
        return typed
    unit_types = unit_types_in(owner) if owner.id_type == "SCENE" else [owner]
    names = [*LISTED, *(wire.name for each in unit_types for wire in wires(each))]
    return next(iter(NameIndex(dict.fromkeys(names)).matches(typed)), typed)


def wires(unit_type: UnitTypeProperties | None) -> list[Any]:
    return [wire for wire in unit_type.wiring if wire.name] if unit_type else []


def wired_clips(unit_type: UnitTypeProperties | None) -> dict[str, list[Any]]:
    """Return, by state, its wire and its variants, as far as they have an action."""
    found = {wire.name: [clip for clip in (wire, *wire.variants) if clip.action] for wire in wires(unit_type)}
    return {state: clips for state, clips in found.items() if clips}


def wired_actions(unit_type: UnitTypeProperties) -> dict[str, Any]:
    return {state: clips[0].action for state, clips in wired_clips(unit_type).items()}


def add_missing_wires(unit_type: UnitTypeProperties) -> None:
    """Add the usual states that it lacks, with their transitions. Removed transitions stay removed.

    A library override cannot add to its lists. It gets the new states once its library is saved with them.
    """
    if unit_type.override_library:
        return
    new = [state.name for state in STATES if state.name not in unit_type.wiring]
    for name in new:
        unit_type.wiring.add().name = name
    for transition in TRANSITIONS:
        if transition.target in new or not unit_type.has_transitions:
            store_transition(unit_type, transition)
    if not unit_type.has_transitions:
        unit_type.has_transitions = True
        unit_type.wire_index = unit_type.wiring.find("idle")


def add_state(unit_type: UnitTypeProperties, name: str, machine: str) -> WireProperties:
    add_missing_wires(unit_type)
    name = _free_name(unit_type, name)
    wire = unit_type.wiring.add()
    wire.name, wire.machine = name, machine.upper()
    store_transition(unit_type, on_request(name))
    return wire


def remove_state(unit_type: UnitTypeProperties, name: str) -> None:
    if name in USUAL_STATES:
        raise Problem(
            label_of(name), "is one of the usual states", "Clear its action, or remove its transitions"
        )
    unit_type.wiring.remove(unit_type.wiring.find(name))
    for index in reversed(range(len(unit_type.transitions))):
        if name in (unit_type.transitions[index].source, unit_type.transitions[index].target):
            unit_type.transitions.remove(index)
    for wire in unit_type.wiring:
        if wire.fallback == name:
            wire.fallback = ""
    changes.note_edit()


def rename_state(unit_type: UnitTypeProperties, old: str, new: str) -> None:
    """Rename a state and the references to it.

    A scene's rules follow only once none of its unit types has a state of the old name.
    """
    if new.strip() == old:
        return
    new = _free_name(unit_type, new, but=old)
    unit_type.wiring[old].name = new
    naming = list(unit_type.skills)
    scenes: Any = bpy.data.scenes
    for scene in scenes:
        present = unit_types_in(scene)
        if scene.is_editable and unit_type in present and not any(old in each.wiring for each in present):
            naming += [*scene.rts.job_types, *scene.rts.abilities]
    for entry in naming:
        if same_rule(entry.state, old):
            entry.state = new
    for items, key in (
        (unit_type.nodes, "state"),
        (unit_type.transitions, "source"),
        (unit_type.transitions, "target"),
        (unit_type.wiring, "fallback"),
    ):
        for item in items:
            if getattr(item, key, None) == old:
                setattr(item, key, new)


def store_transition(unit_type: UnitTypeProperties, transition: Transition) -> None:
    stored = unit_type.transitions.add()
    stored.source, stored.target = transition.source or "", transition.target or ""
    stored.when = {name.upper() for name in transition.when}
    stored.unless = {name.upper() for name in transition.unless}
    stored.priority = transition.priority
    stored.fade = transition.fade
    stored.interruptible = transition.interruptible
    if transition.exit_time is not None:
        stored.use_exit_time, stored.exit_time = True, transition.exit_time


def read_transition(stored: TransitionProperties, states: dict[str, State]) -> Transition:
    """Convert a stored transition, or raise a Problem if it cannot work."""
    when, unless = (
        tuple(c for c in CONDITIONS if c.upper() in flags) for flags in (stored.when, stored.unless)
    )
    transition = Transition(
        stored.source or None,
        stored.target or None,
        when,
        unless,
        stored.priority,
        round(stored.fade, 4),
        round(stored.exit_time, 4) if stored.use_exit_time else None,
        stored.interruptible,
    )
    check_ends(transition, states, "")
    return transition


def describe_ends(transition: Any) -> str:
    return f"{label_of(transition.source or 'any')} > {label_of(transition.target or 'exit')}"


def describe_conditions(transition: Any) -> str:
    """Return the conditions of a stored or a core transition, in words."""
    when, unless = ({name.lower() for name in names} for names in (transition.when, transition.unless))
    words = [name if name in when else f"not {name}" for name in CONDITIONS if name in when | unless]
    return ", ".join(words).replace("_", " ") or "otherwise"


def states_of(unit_type: UnitTypeProperties) -> dict[str, State]:
    """Return the states in the order of the panel and the graph: by machine, the usual ones first."""
    states = AnimationSpec(states=_own_states(unit_type)).all_states()
    names = sorted(state_names(unit_type), key=lambda name: list(MACHINES).index(states[name].machine))
    return {name: states[name] for name in names}


def has_a_hit(state: State) -> bool:
    return state.playback in ("once", "stroke") and state.machine != "status"


def machines_of(unit_type: UnitTypeProperties) -> AnimationSpec:
    """Return the states and transitions that differ from the usual, without clips or broken ones."""
    machines = AnimationSpec(states=_own_states(unit_type))
    if not unit_type or not unit_type.has_transitions:
        return machines
    transitions = tuple(
        found for _, found in _transitions(unit_type, machines) if isinstance(found, Transition)
    )
    return machines if transitions == TRANSITIONS else replace(machines, transitions=transitions)


def broken_transitions(unit_type: UnitTypeProperties) -> dict[int, Problem]:
    found = _transitions(unit_type, machines_of(unit_type))
    return {index: problem for index, problem in found if isinstance(problem, Problem)}


def _transitions(
    unit_type: UnitTypeProperties, machines: AnimationSpec
) -> Iterator[tuple[int, Transition | Problem]]:
    states = machines.all_states()
    for index, stored in enumerate(unit_type.transitions):
        try:
            yield index, read_transition(stored, states)
        except Problem as problem:
            yield index, problem


def _own_states(unit_type: UnitTypeProperties) -> dict[str, StateKeys]:
    names = state_names(unit_type)
    keys = {wire.name: _state_keys(wire, names) for wire in wires(unit_type)}
    return {name: given for name, given in keys.items() if given != StateKeys()}


def _state_keys(wire: WireProperties, names: list[str]) -> StateKeys:
    # An older file may have a state of the user's under the name of an optional one.
    is_usual = wire.name in USUAL_STATES and not (
        wire.name in OPTIONAL_STATES and wire.is_property_set("machine")
    )
    return StateKeys(
        machine=None if is_usual else cast(Machine, wire.machine.lower()),
        playback=None if wire.playback == "USUAL" else cast(Playback, wire.playback.lower()),
        fallback=wire.fallback if wire.fallback in names else None,
        hit=None if wire.hit == USUAL_HIT else round(wire.hit, 4),
        upper_body=None if wire.body in ("AUTO", "ADDITIVE") else wire.body == "UPPER",
        additive=wire.body == "ADDITIVE" or None,
    )


def _free_name(unit_type: UnitTypeProperties, name: str, but: str = "") -> str:
    name = name.strip()
    if not name:
        raise Problem("State", "it has no name", "Type one")
    if any(same_rule(name, taken) for taken in state_names(unit_type) if taken != but):
        raise Problem(label_of(name), f"{unit_type.name} has this state already", "Choose another name")
    return name
