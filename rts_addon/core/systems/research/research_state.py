"""Research during play: each team starts and finishes topics in its own copy of the tech tree."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from ...base.clock import to_ticks
from ...base.events import EventLog
from ...base.known_names import label_of
from ...scenario.orders import Research
from ...scenario.rules.research import Topic
from ...state.stock import Cost, Stock
from ...state.units import Units

Status = Literal["locked", "available", "running", "done"]
Unlocked = Literal["unlocks", "unlocks_units", "unlocks_buildings"]  # the keys of a topic


@dataclass(eq=False)
class TopicProgress:
    """One team's progress on one topic, linked to its parents and children in that team's tree."""

    name: str
    topic: Topic
    parents: list["TopicProgress"] = field(default_factory=list, repr=False)
    children: list["TopicProgress"] = field(default_factory=list, repr=False)
    ticks: int | None = None  # spent on it; None until it is started
    paid: Cost = field(default_factory=dict)
    done: bool = False

    @property
    def label(self) -> str:
        return label_of(self.name, self.topic)

    @property
    def status(self) -> Status:
        if self.done or self.ticks is not None:
            return "done" if self.done else "running"
        return "available" if all(parent.done for parent in self.parents) else "locked"

    @property
    def progress(self) -> float:
        """From 0 to 1."""
        return 1.0 if self.done else min((self.ticks or 0) / max(to_ticks(self.topic.time), 1), 1)


class ResearchState:
    """Holds every team's tech tree, carries out Research orders, and applies finished upgrades."""

    def __init__(self, topics: Mapping[str, Topic], units: Units, stock: Stock, log: EventLog) -> None:
        self.topics, self._units, self._stock, self._log = topics, units, stock, log
        self._trees: dict[str, dict[str, TopicProgress]] = {}
        self._running: dict[TopicProgress, str] = {}  # with its team
        self._places: Mapping[str, tuple[str, Container[str]]] = {}

    def of(self, team: str) -> dict[str, TopicProgress]:
        """Return the team's tree, by topic name. It is built on first use."""
        if team not in self._trees:
            self._trees[team] = self._link({})
        return self._trees[team]

    def revise(self, topics: Mapping[str, Topic]) -> None:
        """Take in an edited tree. What is done stays done, and a running topic that has gone is refunded."""
        self.topics = topics
        for study, team in list(self._running.items()):
            if study.name not in topics:
                self._cancel(study, team)
        self._trees = {team: self._link(old) for team, old in self._trees.items()}

    def tie_to_buildings(self, places: Mapping[str, tuple[str, Container[str]]]) -> None:
        """Take in, by topic, the name of a building that researches it, and the teams that have one.

        A running topic whose team has lost its last such building is refunded.
        """
        self._places = places
        for study, team in list(self._running.items()):
            if self._lacks_building(team, study.name):
                self._cancel(study, team)
                self._log.report_problem(team, f"{study.label} is cancelled, since its building is gone")

    def blocking_topic(self, team: str, name: str, key: Unlocked = "unlocks") -> TopicProgress | None:
        """Return the topic that the team has yet to research for an ability, a unit or a building, if any."""
        unlocking = [study for study in self.of(team).values() if name in getattr(study.topic, key)]
        return None if any(study.done for study in unlocking) else next(iter(unlocking), None)

    def refusal(self, team: str, name: str) -> str:
        """Say why the team cannot start this topic now. Empty if it can."""
        if not (study := self.of(team).get(name)):
            return f"there is no longer a topic {label_of(name)}"
        if study.status == "locked":
            lacking = " and ".join(parent.label for parent in study.parents if not parent.done)
            return f"{study.label} needs {lacking} first"
        if study.status != "available":
            return f"{study.label} is {'researched' if study.done else 'being researched'} already"
        if self._lacks_building(team, name):
            return f"{study.label} needs a finished {self._places[name][0]}"
        lack = self._stock.lack(team, study.topic.cost)
        return f"{study.label} {lack}" if lack else ""

    def execute(self, order: Research) -> None:
        """Start or cancel a topic, or report why it cannot be started."""
        study = self.of(order.team).get(order.research)
        if order.cancel:
            if study in self._running:
                self._cancel(study, order.team)
        elif refusal := self.refusal(order.team, order.research):
            self._log.report_problem(order.team, refusal)
        elif study and self._stock.pay(order.team, study.topic.cost):
            study.ticks, study.paid, self._running[study] = 0, study.topic.cost, order.team

    def step(self) -> bool:
        """Advance the running topics. Returns True if one was finished, so that stats may have changed."""
        finished = []
        for study, team in self._running.items():
            study.ticks = (study.ticks or 0) + 1
            if study.progress >= 1:
                study.done = True
                finished.append(study)
                self._units.upgrade(team, study.topic.upgrades)
                self._log.note("researched", team, detail=study.name)
        for study in finished:
            del self._running[study]
        return bool(finished)

    def started(self) -> Iterable[tuple[str, str, int]]:
        """Return the team, name and ticks spent of each topic that was started, for the state hash."""
        trees = sorted(self._trees.items())
        return [(team, s.name, s.ticks) for team, tree in trees for s in tree.values() if s.ticks is not None]

    def _lacks_building(self, team: str, name: str) -> bool:
        return name in self._places and team not in self._places[name][1]

    def _cancel(self, study: TopicProgress, team: str) -> None:
        self._stock.refund(team, study.paid)
        study.ticks = None
        del self._running[study]

    def _link(self, old: Mapping[str, TopicProgress]) -> dict[str, TopicProgress]:
        """Build a tree from the topics, keeping the progress in `old`."""
        tree = {name: old.get(name) or TopicProgress(name, topic) for name, topic in self.topics.items()}
        for name, study in tree.items():
            study.topic, study.parents = self.topics[name], []
        for study in tree.values():
            study.children = [tree[child] for child in dict.fromkeys(study.topic.children)]
            for child in study.children:
                child.parents.append(study)
        return tree
