"""Chooses a microphone by name from PortAudio's list of devices.

sounddevice's own search refuses a name that matches several devices. On Windows every name does, since each
microphone is listed once for each host API (MME, DirectSound, WASAPI and WDM-KS).
"""

from collections.abc import Mapping, Sequence
from typing import Any

from ...core.base.problem import Problem
from ...core.base.spelling import name_key


def microphone_named(
    name: str, devices: Sequence[Mapping[str, Any]], host_apis: Sequence[Mapping[str, Any]]
) -> int:
    """The number of the input device whose name and host API hold all the words of `name`.

    A whole name beats a part of one. Of the host APIs that have a match the first counts, which is
    PortAudio's most compatible one.
    """
    inputs = {number: device for number, device in enumerate(devices) if device["max_input_channels"]}
    labels = {
        number: f"{each['name']}, {host_apis[each['hostapi']]['name']}" for number, each in inputs.items()
    }
    words = [name_key(word) for word in name.replace(",", " ").split()]
    whole = [number for number in inputs if name_key(name) == name_key(inputs[number]["name"])]
    found = whole or [number for number in inputs if all(word in name_key(labels[number]) for word in words)]
    first_api = min((inputs[number]["hostapi"] for number in found), default=None)
    found = [number for number in found if inputs[number]["hostapi"] == first_api]
    if len(found) == 1:
        return found[0]
    fault = f"{'several are' if found else 'none is'} called {name!r}"
    listed = "; ".join(f"{number} for {labels[number]}" for number in found or inputs)
    raise Problem("microphone", fault, f"Give --device one of: {listed}" if listed else "Plug one in")
