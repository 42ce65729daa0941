"""The command line."""

import argparse
import json
import sys
from collections.abc import Sequence
from typing import NoReturn

from ..core import Problem, load_scenario
from ..core.clock import to_ticks
from .run import run

BAD_INPUT = 2


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Problem("", message, f"See `{self.prog} --help`")


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        options = _parser().parse_args(arguments)
        scenario = load_scenario(options.scenario)
        ticks = to_ticks(scenario.duration) if options.ticks is None else options.ticks
        summary = run(scenario, ticks, options.trace)
    except Problem as problem:
        print("rts: " + " ".join(str(problem).splitlines()), file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return 130
    print(json.dumps(summary))
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="rts", description="RTS Preview without Blender.")
    commands = parser.add_subparsers(dest="command", required=True)
    command = commands.add_parser("run", help="run a scenario and print a summary as JSON")
    command.add_argument("scenario", help="a scenario file")
    command.add_argument("--ticks", type=_tick_count, help="run this many ticks, not the scenario's duration")
    command.add_argument("--trace", metavar="OUT.npz", help="write every tick's positions and headings")
    return parser


def _tick_count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a whole number from 0, found {text!r}")
    return int(text)
