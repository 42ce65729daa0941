"""A real child process in place of `rts listen`. It hears whatever is added to a file, a line at a time."""

import os
import shlex
import sys
import time
from pathlib import Path


class Speaker:
    def __init__(self, folder):
        self._folder = Path(folder)
        self.program = shlex.join([sys.executable, __file__, str(folder)])

    def say(self, line):
        """Or "!ready", "!busy", or "!fail" and a message."""
        with (self._folder / "said").open("a") as file:
            file.write(line + "\n")

    def started_with(self):
        """Its process id, HF_HUB_OFFLINE and its arguments, once it has started."""
        path = self._folder / "started"
        return path.read_text().splitlines() if path.exists() else []

    def is_heard(self):
        try:
            os.kill(int(self.started_with()[0]), 0)
        except ProcessLookupError:
            return False
        return True


def listen(folder, *arguments):
    said, parent = folder / "said", os.getppid()
    said.write_text("")
    (folder / "starting").write_text(
        "\n".join([str(os.getpid()), os.environ.get("HF_HUB_OFFLINE", ""), *arguments])
    )
    (folder / "starting").replace(folder / "started")
    with said.open() as file:
        while os.getppid() == parent:
            line = file.readline().strip()
            if line.startswith("!fail"):
                sys.exit("rts: " + line.removeprefix("!fail "))
            elif line.startswith("!"):
                print(
                    "rts: listening" if line == "!ready" else "rts: recognising", file=sys.stderr, flush=True
                )
            elif line:
                print(line, flush=True)
            time.sleep(0.01)


if __name__ == "__main__":
    listen(Path(sys.argv[1]), *sys.argv[2:])
