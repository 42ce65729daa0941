"""The command line."""

import argparse
import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from ..core import Problem, load_scenario
from ..core.clock import to_ticks
from .listen.command import DEFAULT_MODEL, listen
from .run import run

BAD_INPUT = 2


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Problem("", message, f"See `{self.prog} --help`")


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        options = _parser().parse_args(arguments)
        options.carry_out(options)
    except Problem as problem:
        print("rts: " + " ".join(str(problem).splitlines()), file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # the reader has gone; Python would complain again on flushing at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return 0


def _run(options: argparse.Namespace) -> None:
    scenario = load_scenario(options.scenario)
    ticks = to_ticks(scenario.duration) if options.ticks is None else options.ticks
    print(json.dumps(run(scenario, ticks, options.trace)))


def _listen(options: argparse.Namespace) -> None:
    listen(options.wav, options.model, options.device, options.hint, options.threads, options.watch_stdin)


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="rts", description="RTS Preview without Blender.")
    commands = parser.add_subparsers(dest="command", required=True)
    command = commands.add_parser("run", help="run a scenario and print a summary as JSON")
    command.add_argument("scenario", help="a scenario file")
    command.add_argument("--ticks", type=_count, help="run this many ticks, not the scenario's duration")
    command.add_argument("--trace", metavar="OUT.npz", help="write every tick's positions and headings")
    command.set_defaults(carry_out=_run)

    command = commands.add_parser("listen", help="print what is said, a line for each utterance")
    command.add_argument("wav", nargs="?", type=Path, help="a WAV file to hear, and not the microphone")
    command.add_argument(
        "--model",
        default=DEFAULT_MODEL,
        help="a Whisper model's Hugging Face name, or its folder (default: %(default)s)",
    )
    command.add_argument("--device", help="the microphone's number, or a part of its name")
    command.add_argument("--hint", default="", help="words and names that are likely to be said")
    command.add_argument("--threads", type=_count, default=0, help="how many the recogniser may use")
    command.add_argument("--watch-stdin", action="store_true", help="end when standard input closes")
    command.set_defaults(carry_out=_listen)
    return parser


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a whole number from 0, found {text!r}")
    return int(text)
