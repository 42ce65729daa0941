"""The entry point of `rts`: parses the arguments, runs a subcommand, and prints any Problem as one line."""

import argparse
import io
import json
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NoReturn

from ..core import Problem, load_scenario
from ..core.base.file_io import json_files, whole_files
from ..core.editing.variants import ScenarioSource
from ..core.scenario.json_schema import as_text, scenario_schema
from ..core.scenario.presets import presets_beside
from ..core.sweeps import Sweep
from .check import check, files_in
from .listen.command import DEFAULT_MODEL, listen
from .make_test import make_test
from .run import run
from .settings import parse_setting, parse_variation
from .sweep import as_csv, ineffective_keys, play, summary

BAD_INPUT = 2
SCENARIO = "a scenario file, as Export in the Takes panel writes it"
EXAMPLES = """examples:
  rts run take.json --picture tracks.png
  rts run take.json --set units.team:blue.speed=4
  rts sweep take.json --vary units.team:blue.speed=2,4 --seeds 3
  rts make-test take.json
"""


class _ArgumentParser(argparse.ArgumentParser):
    """Raises a Problem for bad arguments, so that they are reported like any other bad input."""

    def error(self, message: str) -> NoReturn:
        raise Problem("", message, f"See `{self.prog} --help`")


class _VersionAction(argparse.Action):
    """Prints the version. It is looked up only on request, since reading package metadata is slow."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> NoReturn:
        from importlib import metadata

        try:
            print("rts", metadata.version("rts-preview"))
        except metadata.PackageNotFoundError:
            print("rts, from a checkout that is not installed")
        parser.exit()


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command line, and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for a name that the console lacks letters for
    try:
        options = _parser().parse_args(arguments)
        options.handler(options)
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
    paths = _outputs(options)
    source, settings = ScenarioSource.read(options.scenario), list(map(parse_setting, options.set))
    [scenario] = source.checked([settings])
    with _printed_at_end() as lines, whole_files(list(paths.values())) as files:
        outputs = dict(zip(paths, zip(paths.values(), files, strict=True), strict=True))
        lines.append(json.dumps(run(scenario, options.ticks, outputs)))


def _outputs(options: argparse.Namespace) -> dict[str, str]:
    """The files to write, by option name. None may replace an input or another output."""
    given = {name: getattr(options, name, None) for name in ("trace", "events", "picture", "out")}
    paths = {name: path for name, path in given.items() if path}
    inputs = [options.scenario, *json_files(presets_beside(options.scenario), "*/")]
    taken = set(map(_identity, inputs))
    for path in paths.values():
        if _identity(path) in taken:
            fault = "is the scenario, one of its presets or another output, and would be overwritten"
            raise Problem(path, fault, "Name another file")
        taken.add(_identity(path))
    return paths


def _identity(path: str | Path) -> object:
    """A value that is equal for two paths to one file, through links or on a disk that ignores case."""
    with suppress(OSError):
        if (found := Path(path).stat()).st_ino:
            return found.st_dev, found.st_ino
    return os.path.realpath(path).casefold()


@contextmanager
def _printed_at_end() -> Iterator[list[str]]:
    """Collect results, and print them even if a file then cannot be put in place."""
    lines: list[str] = []
    try:
        yield lines
    finally:
        for line in lines:
            print(line)


def _check(options: argparse.Namespace) -> None:
    for path in files_in(options.files):
        try:
            print("\n".join(f"{path}: {line}" for line in check(path)))
        except Problem as problem:
            raise problem if problem.subject == path else Problem(path, str(problem).rstrip(".")) from None


def _sweep(options: argparse.Namespace) -> None:
    paths = _outputs(options)
    source, settings = ScenarioSource.read(options.scenario), list(map(parse_setting, options.set))
    sweep = Sweep(source, settings, map(parse_variation, options.vary), options.seeds or 1)
    with _printed_at_end() as lines, whole_files(list(paths.values())) as files:
        outcomes = play(sweep, options.jobs or None)
        lines.append(summary(sweep, outcomes))
        for file in files:
            file.write(as_csv(outcomes))
    for key in ineffective_keys(sweep, outcomes):
        print(f"rts: warning: every value of {key} gave exactly the same play.", file=sys.stderr)


def _make_test(options: argparse.Namespace) -> None:
    target = _outputs(options).get("out")
    print(make_test(load_scenario(options.scenario), options.scenario, target, options.force))


def _schema(_options: argparse.Namespace) -> None:
    print(as_text(scenario_schema()))


def _listen(options: argparse.Namespace) -> None:
    listen(options.wav, options.model, options.device, options.hint, options.threads, options.watch_stdin)


def _parser() -> argparse.ArgumentParser:
    parser = _ArgumentParser(prog="rts", description="RTS Preview without Blender.", epilog=EXAMPLES)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.add_argument("--version", action=_VersionAction, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", required=True)
    playing = _ArgumentParser(add_help=False)
    playing.add_argument("scenario", help=SCENARIO)
    playing.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="change a key, as in seed=3, factories.ID.amount=90 or units.team:red.health=80",
    )

    command = commands.add_parser("run", parents=[playing], help="run a scenario and print a summary as JSON")
    command.add_argument(
        "--ticks",
        type=_whole_number,
        help="run this many ticks, of 30 a second, and not until the scenario's end",
    )
    command.add_argument("--trace", metavar="OUT.npz", help="write every tick's positions and headings")
    command.add_argument("--events", metavar="OUT.jsonl", help="write the event log as JSON Lines")
    command.add_argument("--picture", metavar="OUT.png", help="draw the tracks over the map, as PNG or SVG")
    command.set_defaults(handler=_run)

    command = commands.add_parser("check", help="validate scenarios and presets")
    command.add_argument("files", nargs="+", help="files, folders of them, or patterns such as *.json")
    command.set_defaults(handler=_check)

    command = commands.add_parser("sweep", parents=[playing], help="run many variations, and print a table")
    command.add_argument(
        "--vary",
        action="append",
        default=[],
        metavar="KEY=VALUES",
        help="try each of a,b,c or of first:last:step, for a key as in --set",
    )
    command.add_argument("--seeds", type=_whole_number, help="run each variation with this many seeds")
    command.add_argument(
        "--jobs", type=_whole_number, help="how many processes; one for each core by default"
    )
    command.add_argument("--out", metavar="OUT.csv", help="write a row for each run")
    command.set_defaults(handler=_sweep)

    command = commands.add_parser("make-test", help="write a pytest file that asserts how a scenario ends")
    command.add_argument("scenario", help=SCENARIO)
    command.add_argument("--out", metavar="OUT.py", help="test_NAME.py beside the scenario by default")
    command.add_argument("--force", action="store_true", help="replace that file if it exists")
    command.set_defaults(handler=_make_test)

    commands.add_parser("schema", help="print the JSON Schema of a scenario").set_defaults(handler=_schema)

    command = commands.add_parser("listen", help="print what is said, a line for each utterance")
    command.add_argument("wav", nargs="?", type=Path, help="a WAV file to hear, and not the microphone")
    command.add_argument(
        "--model",
        default=DEFAULT_MODEL,
        help="a Whisper model's Hugging Face name, or its folder (default: %(default)s)",
    )
    command.add_argument("--device", help="the microphone's number, or a part of its name")
    command.add_argument("--hint", default="", help="words and names that are likely to be said")
    command.add_argument("--threads", type=_whole_number, default=0, help="how many the recogniser may use")
    command.add_argument("--watch-stdin", action="store_true", help="end when standard input closes")
    command.set_defaults(handler=_listen)
    return parser


def _whole_number(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a whole number from 0, found {text!r}")
    return int(text)
