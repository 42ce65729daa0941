"""With real child processes that stand in for `rts listen`."""

import subprocess
import sys
import time

import pytest

from build import ROOT
from rts_addon.bridge.playback.listener import READY, Listener, listen_command
from rts_addon.cli.listen import command
from rts_addon.core import Problem


def child(code):
    return Listener([sys.executable, "-u", "-c", f"import os, signal, sys, time\n{code}"])


def poll_until(listener, done):
    heard, deadline = [], time.monotonic() + 60
    while not done(heard):
        assert time.monotonic() < deadline, "it never happened"
        heard += listener.poll()
        time.sleep(0.01)
    return heard


def test_it_gives_whole_lines_and_does_not_wait_for_the_rest(tmp_path):
    listener = child(
        f"print({command.READY!r}, file=sys.stderr); os.write(1, b'stop\\r\\n\\n\\xc3')\n"
        f"while not os.path.exists({str(tmp_path / 'go on')!r}): time.sleep(0.01)\n"
        "os.write(1, b'\\x85sa\\nlast')"
    )
    assert not listener.ready and READY == command.READY
    assert poll_until(listener, bool) == ["stop"]
    assert listener.poll() == [] and listener.ready and listener.running
    (tmp_path / "go on").touch()
    assert poll_until(listener, lambda _: not listener.running) == ["Åsa", "last"]


def test_stop_ends_a_program_that_would_rather_not():
    listener = child("signal.signal(signal.SIGTERM, signal.SIG_IGN); print('up'); time.sleep(100)")
    poll_until(listener, bool)
    process = listener._process
    listener.stop()
    listener.stop()
    assert process.poll() is not None and not listener.running and listener.poll() == []


def test_a_crash_is_a_problem_once_and_loses_no_line():
    listener = child("print('stop'); print('noise' * 100_000, file=sys.stderr); 1 / 0")
    assert poll_until(listener, bool) == ["stop"]
    with pytest.raises(Problem, match=r"status 1 .ZeroDivisionError.*pip install"):
        poll_until(listener, bool)
    assert listener.poll() == [] and not listener.running


def test_a_missing_program_is_named_with_the_remedy(tmp_path):
    with pytest.raises(Problem, match=r"no-rts: cannot be started.*preferences"):
        Listener([str(tmp_path / "no-rts")])
    for text, why in (("", "no program"), ('"rts', "quotes")):
        with pytest.raises(Problem, match=why):
            listen_command(text)


def test_a_missing_extra_reaches_the_user_in_the_words_of_the_real_command():
    code = f"sys.path[0] = {str(ROOT)!r}; sys.modules['faster_whisper'] = None\n"
    listener = child(code + "from rts_addon.cli.main import main; sys.exit(main(['listen']))")
    process = listener._process
    with pytest.raises(Problem, match=r'^Voice: listen: the voice extra is not installed.*"\.\[voice\]"'):
        poll_until(listener, bool)
    assert process.returncode == 2


def test_a_path_with_spaces_or_a_command_line_names_the_program(tmp_path):
    (program := tmp_path / "my tools" / "rts").parent.mkdir()
    program.touch()
    assert listen_command(str(program), hint="-a b") == [
        str(program),
        "listen",
        "--watch-stdin",
        "--hint=-a b",
    ]
    assert listen_command('"a b/rts" listen x.wav') == ["a b/rts", "listen", "x.wav", "--watch-stdin"]


@pytest.mark.parametrize("watch_stdin", [True, False] if sys.platform != "win32" else [True])
def test_the_command_notices_that_its_parent_has_gone(watch_stdin):
    watcher = (
        "import sys, time; from rts_addon.cli.listen.command import _watch_parent\n"
        f"gone = _watch_parent({watch_stdin}); print(gone(), file=sys.stderr); print(flush=True)\n"
        "for _ in range(3000): gone() or time.sleep(0.01)\n"
        "print(gone(), file=sys.stderr)"
    )
    parent = (
        "import os, subprocess as s, sys\n"
        f"child = s.Popen([sys.executable, '-c', {watcher!r}], stdin=s.PIPE, stdout=s.PIPE)\n"
        "child.stdout.readline(); os._exit(1)"
    )
    said = subprocess.run([sys.executable, "-c", parent], cwd=ROOT, capture_output=True, text=True).stderr
    assert said.split() == ["False", "True"]
