"""How long a seek takes in a five-minute take of 200 units, and the memory that makes it quick.

python -m benchmarks.seeking
"""

import time

import numpy as np

from benchmarks.game import make
from rts_addon.core import parse_scenario
from rts_addon.core.clock import to_ticks
from rts_addon.core.timeline import Timeline

UNITS, SECONDS, SEEKS = 200, 300, 60


def main() -> None:
    for level in ("melee", "mixed"):
        data = make(level, UNITS)
        for unit in data["units"]:
            unit["health"] = 1e5  # so that the fight lasts
        for factory in data["factories"]:
            factory.setdefault("amount", 400)
        timeline, started = Timeline(parse_scenario(data)), time.process_time()
        timeline.seek(to_ticks(SECONDS))
        played, times = time.process_time() - started, []
        for tick in np.random.default_rng(0).integers(timeline.end, size=SEEKS).tolist():
            started = time.process_time()
            timeline.seek(tick)
            times.append(time.process_time() - started)
        print(
            f"{level}: played in {played:.1f} s, {timeline.memory_used / 2**20:.0f} MB kept; "
            f"a seek takes {np.median(times):.2f} s at the median and {max(times):.2f} s at most"
        )


if __name__ == "__main__":
    main()
