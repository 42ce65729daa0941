"""Reads, adds and lays out the links between research topics, which form a directed acyclic graph."""

from collections.abc import Iterable, Mapping

from ...core.base.known_names import suggest
from ...core.base.problem import Problem
from ...core.base.spelling import NameIndex
from ..protocols import PropertyList, TopicProperties
from .rule_names import find, find_same, key_of

Links = Mapping[str, Iterable[str]]  # a topic's children


def links_of(topics: PropertyList[TopicProperties]) -> dict[str, list[str]]:
    """Return each topic's children, by the topics' own names. Links to missing topics are left out."""
    names = {key_of(topic.name): topic.name for topic in topics}
    meant = NameIndex(names).resolve
    keys = {each.name: dict.fromkeys(meant(key_of(child.name)) for child in each.children) for each in topics}
    return {name: [names[key] for key in children if key in names] for name, children in keys.items()}


def path_between(links: Links, start: str, goal: str) -> list[str] | None:
    """Return the shortest path between two topics, both included, by breadth-first search; or None."""
    ways = [[start]]
    seen = {start}
    for way in ways:
        if way[-1] == goal:
            return way
        fresh = [child for child in links.get(way[-1], ()) if child not in seen]
        seen.update(fresh)
        ways += [[*way, child] for child in fresh]
    return None


def cycle_problem(way: list[str]) -> Problem:
    """Return the Problem of a link from the end of this path back to its start."""
    fault = f"cannot lead to {way[0]}, since that makes a cycle: {' > '.join([*way, way[0]])}"
    return Problem(f"Topic {way[-1]}", fault, "Remove one of those links")


def topic_named(topics: PropertyList[TopicProperties], name: str) -> TopicProperties:
    if not (topic := find(topics, name)):
        raise Problem("", f"There is no topic {name!r}", suggest(name, topics.keys()))
    return topic


def link(topics: PropertyList[TopicProperties], parent_name: str, child_name: str) -> None:
    parent, child = topic_named(topics, parent_name), topic_named(topics, child_name)
    if way := path_between(links_of(topics), child.name, parent.name):
        raise cycle_problem(way)
    if not find_same(parent.children, child.name):
        parent.children.add().name = child.name


def outline(links: dict[str, list[str]]) -> dict[str, tuple[int, list[str]]]:
    """Lay the graph out as a tree, with each topic under its deepest parent.

    Returns the topics in reading order, each with its depth and its other parents.
    """
    parents: dict[str, list[str]] = {name: [] for name in links}
    for name, children in links.items():
        for child in children:
            parents[child].append(name)
    depths = {name: 0 for name in links if not parents[name]}
    under: dict[str, str] = {}
    for name in (ready := list(depths)):
        for child in links[name]:
            if child not in depths and all(parent in depths for parent in parents[child]):
                under[child] = max(parents[child], key=depths.__getitem__)
                depths[child] = depths[under[child]] + 1
                ready.append(child)
    rows = {}
    pending = [name for name in reversed(links) if name not in under]  # with those that a cycle cuts off
    while pending:
        name = pending.pop()
        rows[name] = depths.get(name, 0), [parent for parent in parents[name] if parent != under.get(name)]
        pending += [child for child in reversed(links[name]) if under.get(child) == name]
    return rows
