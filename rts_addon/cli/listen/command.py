"""The main loop of `rts listen`: reads sound, cuts it into utterances, and prints their transcripts."""

import io
import os
import select
import sys
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path

from ...core.base.problem import Problem

DEFAULT_MODEL = "openai/whisper-small"
READY = "rts: listening"  # on standard error, once speech is being heard
BUSY = "rts: recognising"  # likewise, for a program that watches: it can note where the pointer is
INSTALL = (
    'Run `pip install ".[voice]"` in the folder of RTS Preview, '
    'or `pip install "rts-preview[voice] @ git+URL"`'
)


def listen(
    wav: Path | None, model: str, device: str | None, hint: str, threads: int, watch_stdin: bool
) -> None:
    abandoned = _watch_parent(watch_stdin)
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")  # a failure is to be one line
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    for stream in (sys.stdout, sys.stderr):  # on Windows a pipe would get the ANSI code page
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        from . import recogniser, sound
    except ImportError as error:
        raise Problem("listen", f"the voice extra is not installed ({error})", INSTALL) from None

    # The source comes first, so that a missing microphone costs no download.
    with nullcontext(sound.WavSource(wav)) if wav else sound.MicrophoneSource(device) as source:
        whisper = recogniser.Recogniser(model, threads)
        if abandoned():
            return
        segmenter = sound.Cutter(source.rate)
        source.start()
        print(READY, file=sys.stderr, flush=True)
        ended = False
        while not ended and not abandoned():
            block = source.read()
            ended = block is None
            for utterance in segmenter.finish() if block is None else segmenter.feed(block):
                if watch_stdin:
                    print(BUSY, file=sys.stderr, flush=True)
                if text := whisper.transcribe(utterance, hint):
                    print(text, flush=True)
                if watch_stdin:
                    print(READY, file=sys.stderr, flush=True)


def _watch_parent(watch_stdin: bool) -> Callable[[], bool]:
    """Return a function that tells whether the program that started this one has ended.

    The parent's process id changes when it ends, but not on Windows or behind a launcher. A pipe always
    closes.
    """
    parent = os.getppid()
    return lambda: os.getppid() != parent or (watch_stdin and _stdin_has_closed())


def _stdin_has_closed() -> bool:
    descriptor = sys.stdin.fileno()
    if sys.platform == "win32":
        import _winapi
        import msvcrt

        try:
            _winapi.PeekNamedPipe(msvcrt.get_osfhandle(descriptor))
        except OSError as error:
            return isinstance(error, BrokenPipeError)
        return False
    return bool(select.select([descriptor], [], [], 0)[0]) and not os.read(descriptor, 4096)
