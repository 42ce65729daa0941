"""Starts `rts listen`, and reads what it hears without ever waiting for it.

Its output goes to temporary files that have no name or are deleted on closing. A pipe would need a thread:
on Windows, Python 3.11 cannot read one without blocking.
"""

import os
import shlex
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from ...core.base.problem import Problem

READY, BUSY = "rts: listening", "rts: recognising"
GRACE = 0.5  # seconds between asking it to end and killing it
REMEDY = (
    'Run `pip install ".[voice]"` in the folder of RTS Preview, '
    "and give the full path of its `rts` program in the add-on's preferences"
)


def listen_command(program: str, model: str = "", device: str = "", hint: str = "") -> list[str]:
    """`program` is the path of `rts`, or a command line such as `python -m rts_addon.cli`."""
    program = os.path.expanduser(program.strip())  # noqa: PTH111 - it need not be a path
    try:
        words = [program] if os.path.isfile(program) else shlex.split(program, posix=os.name != "nt")  # noqa: PTH113
    except ValueError as error:
        raise Problem(program, f"is no command line ({error})", "Close its quotes") from None
    if not words:
        raise Problem("Voice", "no program is named", REMEDY)
    words = [word.strip('"') for word in words]
    options = {"model": model, "device": device, "hint": hint}
    given = [f"--{name}={value}" for name, value in options.items() if value]
    if "listen" not in words[1:]:
        words.append("listen")
    return [*words, "--watch-stdin", *given]


class Listener:
    """The speech recogniser, as a child process that runs until `stop` or until it ends by itself."""

    def __init__(self, command: list[str], offline: bool = False) -> None:
        """`offline` forbids it to download a model."""
        self.ready = False  # the model is loaded and the microphone is open
        self.busy = False  # it is recognising the last of its utterances
        self.utterances = 0
        self._program, self._last_message = command[0], ""
        self._stdout, self._stderr = _Spool(), _Spool()
        # Blender's own Python settings would lead another Python astray.
        variables = {key: value for key, value in os.environ.items() if key != "PYTHONHOME"}
        variables["PYTHONIOENCODING"] = "utf-8"  # as `_Spool` reads it, also for errors in starting up
        variables |= {"HF_HUB_OFFLINE": "1"} if offline else {}
        try:
            self._process: subprocess.Popen[bytes] | None = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,  # which closes however we end, and so ends it
                stdout=self._stdout.writer,
                stderr=self._stderr.writer,
                env=variables,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except (OSError, ValueError) as error:
            self._process = None
            self.stop()
            reason = getattr(error, "strerror", None) or error
            raise Problem(self._program, f"cannot be started ({reason})", REMEDY) from None

    @property
    def running(self) -> bool:
        """As of the last `poll`."""
        return self._process is not None

    def poll(self) -> list[str]:
        """The lines heard since the last call. If the program has failed, raises a Problem, once."""
        if not self._process:
            return []
        status = self._process.poll()  # first, so that nothing written before its end is missed
        ended = status is not None
        heard = self._stdout.lines(ended)
        for line in self._stderr.lines(ended):
            self.ready |= line == READY
            self.busy = line == BUSY or (self.busy and line != READY)
            if line == BUSY:
                self.utterances += 1
            self._last_message = "" if line in (READY, BUSY) else line
        if ended and not heard:
            self.stop()
            if status:
                raise self._failure(status)
        return heard

    def stop(self) -> None:
        process, self._process, self.ready = self._process, None, False
        if process and process.stdin:
            process.stdin.close()
            process.terminate()
            try:
                process.wait(GRACE)
            except subprocess.TimeoutExpired:
                process.kill()
                with suppress(subprocess.TimeoutExpired):
                    process.wait(GRACE)
        self._stdout.close()
        self._stderr.close()

    def _failure(self, status: int) -> Problem:
        if self._last_message.startswith("rts: "):  # it has named the remedy itself
            return Problem("Voice", self._last_message.removeprefix("rts: ").rstrip("."))
        last_words = f" ({self._last_message[:200]})" if self._last_message else ""
        return Problem(self._program, f"ended with status {status}{last_words}", REMEDY)


class _Spool:
    """A temporary file that serves as a non-blocking pipe: the child process appends, and we read lines."""

    def __init__(self) -> None:
        descriptor, path = tempfile.mkstemp(prefix="rts-listen-")
        os.close(descriptor)
        flags = getattr(os, "O_TEMPORARY", 0) | getattr(os, "O_BINARY", 0)
        self.writer = os.fdopen(os.open(path, os.O_WRONLY | flags), "wb", buffering=0)
        self._reader = os.fdopen(os.open(path, os.O_RDONLY | flags), "rb", buffering=0)
        if sys.platform != "win32":
            Path(path).unlink()
        self._unfinished = b""

    def lines(self, ended: bool) -> list[str]:
        text = self._unfinished + self._reader.read() + (b"\n" if ended else b"")
        *whole, self._unfinished = text.split(b"\n")
        return [line for raw in whole if (line := raw.decode("utf-8", "replace").strip())]

    def close(self) -> None:
        self.writer.close()
        self._reader.close()
