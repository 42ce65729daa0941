"""Builds a unit type's AnimationTree.

Its root is a blend tree in which Status covers Skills, which covers Main, and the legs may walk under all.
Each of the three is a state machine that runs on while it is covered. Gaits and loops have a TimeSeek node,
by which the script keeps them in step with the distance walked and gives each unit a phase of its own.
"""

import math
from collections.abc import Iterable
from typing import Any

from ....core.animation.gaits import FASTEST_WALK, LEAST_RUN, SLOWEST_RUN, UNMIXED
from ....core.animation.timing import GAIT, LOOP
from ....core.scenario.animation.states import MACHINES
from ....core.scenario.entities import UnitType
from .clips import ClipLibrary
from .names import SafeNames
from .text_format import GodotFile, Verbatim, node_path, numbers, string_name
from .transitions import GodotTransition, MachineTranslator

RESTING = "none"  # the node in which an Urgent machine rests
_AUTO = 2  # AnimationNodeStateMachineTransition.ADVANCE_MODE_AUTO
_RING = 60  # pixels of the graph's circumference for each state, over pi

_Link = tuple[str, int, str]  # a node, one of its inputs, and the node that feeds it


class TreeBuilder:
    """Adds the tree's nodes to a scene file, and collects in `playback` what the script has to know."""

    def __init__(self, file: GodotFile, kind: UnitType, library: ClipLibrary, height: float) -> None:
        self._file, self._kind, self._library, self._height = file, kind, library, height
        self._states = {name: s for name, s in kind.all_states().items() if name not in kind.passed_over()}
        names = SafeNames(["Start", "End", RESTING])
        self._nodes = {state: names.new(state) for state in self._states}
        self._transitions = [
            t for t in kind.all_transitions(self._states) if t.target in (None, *self._states)
        ]
        self.playback: dict[str, Any] = {"states": {}, "gaits": {}, "loops": {}, "mixes": []} | self._gaits()
        self.root = self._root()

    def _root(self) -> Verbatim:
        nodes = {machine.title(): self._machine(machine) for machine in MACHINES}
        masked = [name for name, state in self._states.items() if state.upper_body]
        legs = [node_path(path) for path in self._library.leg_tracks(masked)]
        nodes["Gait"] = self._walk_and_run("parameters/Gait")
        nodes |= {
            name: self._file.resource("AnimationNodeBlend2", {"sync": True}) for name in ("Skill", "Effect")
        }
        nodes["Legs"] = self._file.resource("AnimationNodeBlend2", {"filter_enabled": True, "filters": legs})
        links = [
            ("Skill", 0, "Main"),
            ("Skill", 1, "Skills"),
            ("Effect", 0, "Skill"),
            ("Effect", 1, "Status"),
        ]
        return self._blend_tree(nodes, [*links, ("Legs", 0, "Effect"), ("Legs", 1, "Gait")])

    def _machine(self, machine: str) -> Verbatim:
        title = machine.title()
        states = [name for name, state in self._states.items() if state.machine == machine]
        names: dict[str | None, str] = {name: self._nodes[name] for name in states}
        nodes = {
            self._nodes[name]: self._state(name, f"parameters/{title}/{self._nodes[name]}") for name in states
        }
        if machine != "main":
            names[None], nodes[RESTING] = RESTING, self._animation(self._library.empty)
        lengths = {name: self._library.of_state[name].length for name in states}
        transitions = MachineTranslator(title, names, self._transitions, lengths).translated()
        first = GodotTransition("Start", "idle" if machine == "main" else RESTING, "", 0, 0)
        properties: dict[str, Any] = {}
        for index, (name, node) in enumerate(nodes.items()):
            angle, radius = math.tau * index / len(nodes), _RING * len(nodes) / 2
            place = numbers(
                "Vector2", (round(radius * (2 - math.cos(angle))), round(radius * math.sin(angle)))
            )
            properties |= {f"states/{name}/node": node, f"states/{name}/position": place}
        properties["transitions"] = [
            item for each in (first, *transitions) for item in self._transition(each)
        ]
        return self._file.resource("AnimationNodeStateMachine", properties)

    def _transition(self, way: GodotTransition) -> tuple[str, str, Verbatim]:
        properties = {"xfade_time": way.fade, "priority": way.priority, "advance_mode": _AUTO}
        properties |= {"advance_expression": way.expression} if way.expression else {}  # type: ignore[dict-item]
        return way.source, way.target, self._file.resource("AnimationNodeStateMachineTransition", properties)

    def _state(self, name: str, path: str) -> Verbatim:
        timing, column, clip = (
            self._library.timing,
            self._library.states.index(name),
            self._library.of_state[name],
        )
        is_mixed = bool(timing.borrows_gait[0, column]) or (
            name in ("walk", "run") and self.playback["mix_range"] > 0
        )
        is_gait = timing.mode[0, column, 0] == GAIT
        self.playback["states"][self._nodes[name]] = {
            "name": name,
            "length": float(timing.length[0, column, 0]) if clip.hit is None else clip.length,
            "hit": clip.hit
            or float(timing.hit[0, column, 0] / timing.period[0, column, 0] * timing.length[0, column, 0]),
            "fade": next((t.fade for t in self._transitions if t.target == name), 0.2),
            "upper_body": self._states[name].upper_body,
            "stride": self._stride(name) if is_gait and not is_mixed and name not in ("walk", "run") else 0.0,
        }
        if is_mixed:
            return self._walk_and_run(path)
        if timing.mode[0, column, 0] < GAIT:
            return self._animation(self._library.names[clip])
        nodes, links = self._sought(name, path, "Clip")
        return self._blend_tree(nodes, links)

    def _walk_and_run(self, path: str) -> Verbatim:
        (walk, walk_links), (run, run_links) = (
            self._sought(name, path, name.title()) for name in ("walk", "run")
        )
        self.playback["mixes"].append(f"{path}/Mix/blend_amount")
        nodes = walk | run | {"Mix": self._file.resource("AnimationNodeBlend2", {"sync": True})}
        return self._blend_tree(
            nodes, [*walk_links, *run_links, ("Mix", 0, "WalkSeek"), ("Mix", 1, "RunSeek")]
        )

    def _sought(self, state: str, path: str, label: str) -> tuple[dict[str, Verbatim], list[_Link]]:
        """Return a state's animation behind a TimeSeek node."""
        timing, column, clip = (
            self._library.timing,
            self._library.states.index(state),
            self._library.of_state[state],
        )
        seeks = self.playback["loops" if timing.mode[0, column, 0] >= LOOP else "gaits"]
        phase = float(timing.phase[0, column, 0])
        seeks[f"{path}/{label}Seek/seek_request"] = {"length": clip.length, "phase": phase}
        seek = self._file.resource("AnimationNodeTimeSeek", {})
        return {label: self._animation(self._library.names[clip]), f"{label}Seek": seek}, [
            (f"{label}Seek", 0, label)
        ]

    def _animation(self, name: str) -> Verbatim:
        return self._file.resource("AnimationNodeAnimation", {"animation": string_name(name)})

    def _blend_tree(self, nodes: dict[str, Verbatim], links: Iterable[_Link]) -> Verbatim:
        """The last node gives the output."""
        links, column = [*links, ("output", 0, list(nodes)[-1])], dict.fromkeys(nodes, 0)
        for node, _, source in links:
            column[node] = max(column.get(node, 0), column[source] + 1)
        properties: dict[str, Any] = {f"nodes/{name}/node": node for name, node in nodes.items()}
        for name, x in column.items():
            row = [other for other in column if column[other] == x].index(name)
            properties[f"nodes/{name}/position"] = numbers("Vector2", (260 * x, 180 * row))
        properties["node_connections"] = [
            item for node, port, source in links for item in (string_name(node), port, string_name(source))
        ]
        return self._file.resource("AnimationNodeBlendTree", properties)

    def _speed(self, gait: str) -> float:
        """Return the ground speed that suits a gait, as `GaitTracker.natural_speed` does."""
        timing, column = self._library.timing, self._library.states.index(gait)
        guess = timing.speed_share[0, column] * max(self._kind.speed, 0.1 * self._kind.radius)
        return float(timing.stride_speed[0, column, 0] * self._height or guess)

    def _stride(self, gait: str) -> float:
        return self._speed(gait) * float(self._library.timing.length[0, self._library.states.index(gait), 0])

    def _gaits(self) -> dict[str, float]:
        walk, run = self._speed("walk"), self._speed("run")
        margin, blends = (run / walk) ** UNMIXED, self._kind.has_gait_blend() and run > LEAST_RUN * walk
        return {
            "walk_stride": self._stride("walk"),
            "run_stride": self._stride("run"),
            "run_from": max(math.sqrt(walk * run), min(FASTEST_WALK * walk, SLOWEST_RUN * run)),
            "mix_from": walk * margin,
            "mix_range": run / margin - walk * margin if blends else 0.0,
        }
