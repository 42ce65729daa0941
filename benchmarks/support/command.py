"""The command line, the stopwatch and the Markdown tables that all benchmarks have in common."""

import argparse
import sys
import time
from collections.abc import Callable, Collection, Mapping, Sequence

Clock = Callable[[], float]


class BenchmarkParser(argparse.ArgumentParser):
    """An argument parser that has `--quick`, and takes the names of the parts to run."""

    def __init__(self, description: str | None, parts: Collection[str] = ()) -> None:
        super().__init__(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
        self._parts = parts
        self.add_argument("--quick", action="store_true", help="run at small sizes, in under a minute")
        if parts:
            self.add_argument("parts", nargs="*", type=self._part, help=f"any of {', '.join(parts)}")

    def _part(self, name: str) -> str:
        if name not in self._parts:
            raise argparse.ArgumentTypeError(f"there is no part {name}. Use {', '.join(self._parts)}")
        return name

    def parse(self, full: Mapping[str, object], quick: Mapping[str, object]) -> argparse.Namespace:
        """Parse the command line. The default sizes are `full`, or with --quick they are `quick`."""
        is_quick = self.parse_args().quick
        self.set_defaults(**(quick if is_quick else full))
        if is_quick:
            print("A quick run: it shows that the benchmark works, at sizes too small for its targets.")
        return self.parse_args()


def at_least(minimum: int) -> Callable[[str], int]:
    """An argument type for a whole number with a lower bound."""

    def whole_number(text: str) -> int:
        if int(text) < minimum:
            raise argparse.ArgumentTypeError(f"use {minimum} or more")
        return int(text)

    return whole_number


def seconds_taken(work: Callable[[], object], clock: Clock = time.process_time) -> float:
    started = clock()
    work()
    return clock() - started


def print_header(title: str, columns: Sequence[str]) -> None:
    print(f"\n{title}\n")
    print_row(*columns)
    print("|---" * len(columns) + "|")


def print_row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def peak_megabytes() -> float:
    """The most memory that this process has held so far."""
    import resource  # which Windows lacks; the other measures still run there

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
