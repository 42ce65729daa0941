"""Reading and writing scenario files."""

import json
from collections.abc import Mapping
from typing import Any

from ..base.file_io import AnyPath, read_json, whole_file
from ..base.problem import Problem
from ..base.schema import encode
from .presets import presets_beside
from .rules.extensions import OwnConditions, OwnEffects, OwnSteering
from .rules.job_types import JobType
from .scenario import Scenario, parse_scenario


def load_scenario(
    path: AnyPath,
    job_types: Mapping[str, JobType] | None = None,
    *,
    effects: OwnEffects | None = None,
    conditions: OwnConditions | None = None,
    steering_models: OwnSteering | None = None,
) -> Scenario:
    """Read and check a scenario file, which may name the presets in a folder `presets` beside it."""
    return parse_scenario(
        read_json(path),
        job_types,
        presets_beside(path),
        effects=effects,
        conditions=conditions,
        steering_models=steering_models,
    )


def save_scenario(scenario: Scenario, path: AnyPath) -> None:
    """Write a scenario file, whole or not at all. Of the caller's own code it holds only the names."""
    if not isinstance(scenario, Scenario):
        remedy = "For a play with the orders that were given, save world.as_scenario()"
        raise Problem("save_scenario", f"a {type(scenario).__name__} is no scenario", remedy)
    with whole_file(path) as file:
        file.write(_layout(encode(scenario)).encode())


def _layout(scenario: dict[str, Any]) -> str:
    """Format a scenario with one line for each unit, order and so on, which reads and diffs well."""

    def text(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False, allow_nan=False)

    def section(value: Any) -> str:
        if isinstance(value, list) and value:
            return "[\n    " + ",\n    ".join(map(text, value)) + "\n  ]"
        return text(value)

    return "{\n" + ",\n".join(f"  {text(key)}: {section(value)}" for key, value in scenario.items()) + "\n}\n"
