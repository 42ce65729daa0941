"""From synthesised speech through the real model."""

import importlib.util
import os
import shutil
import subprocess
import sys
import time
import wave

import numpy as np
import pytest

from build import ROOT
from rts_addon.bridge.playback.listener import Listener
from rts_addon.cli.listen.command import READY
from rts_addon.core import Problem
from rts_addon.core.language import Situation, hint_for, understand
from tests.core.scenes import run, unit, world_of
from tests.shared_data import missing

MODEL = "openai/whisper-base"  # a third of the default's size
LISTEN = [sys.executable, "-m", "rts_addon.cli", "listen", "--threads=1", f"--model={MODEL}"]
SPOKEN_RATE = 22050


@pytest.fixture(autouse=True)
def extra(monkeypatch):
    if not importlib.util.find_spec("faster_whisper"):
        missing('needs the voice extra: pip install ".[voice]"')
    monkeypatch.chdir(ROOT)


@pytest.fixture
def model():
    from rts_addon.cli.listen.models import runnable_folder

    try:
        return runnable_folder(MODEL)
    except Problem as problem:
        missing(f"needs the model: {problem}")


@pytest.fixture
def say(tmp_path):
    if not shutil.which("espeak-ng"):
        missing("needs espeak-ng")

    def samples(*sentences):
        """With silence round each."""
        parts = [np.zeros(SPOKEN_RATE)]
        for sentence in sentences:
            subprocess.run(
                ["espeak-ng", "-ven-us", "-s150", "-w", tmp_path / "said.wav", sentence], check=True
            )
            with wave.open(str(tmp_path / "said.wav")) as file:
                parts += [np.frombuffer(file.readframes(file.getnframes()), "<i2") / 2**15, parts[0]]
        return np.concatenate(parts)

    return samples


def at_rate(samples, rate):
    return np.interp(np.arange(0, len(samples), SPOKEN_RATE / rate), np.arange(len(samples)), samples)


def write(path, samples, rate=16000, width=2, channels=1):
    whole = (np.repeat(at_rate(samples, rate).clip(-1, 0.999), channels) * 2**31).astype("<i4")
    data = whole.view(np.uint8).reshape(-1, 4)[:, 4 - width :]
    with wave.open(str(path), "wb") as file:
        file.setparams((channels, width, rate, 0, "NONE", ""))
        file.writeframes((data ^ np.uint8(128 * (width == 1))).tobytes())
    return path


def test_a_spoken_order_moves_a_unit(model, say, tmp_path):
    world = world_of(unit("Worker", type="worker"), unit("Soldier", 3, type="soldier"))
    speech = say("Select all workers", "What a lovely day", "Go there")
    sound = write(tmp_path / "orders.wav", speech, 44100, 3, 2)
    listener = Listener([*LISTEN, str(sound), "--watch-stdin", "--hint", hint_for(world)])
    heard, was_ready, deadline = [], False, time.monotonic() + 300
    try:
        while listener.running and time.monotonic() < deadline:
            heard += listener.poll()
            was_ready |= listener.ready
            time.sleep(0.05)
    finally:
        listener.stop()
    assert was_ready and len(heard) == 3, heard
    selection = understand(heard[0], world).selection
    with pytest.raises(Problem):
        understand(heard[1], world)
    for order in understand(heard[2], world, Situation(selection, point=(-8, 6)), spoken=True).orders:
        world.give(order)
    run(world, 8)
    assert world.unit("Worker").position[:2] == pytest.approx((-8, 6), abs=0.5)
    assert world.unit("Soldier").position[:2] == (3, 0)


def test_silence_noise_and_hum_print_nothing_with_the_model_from_a_folder(model, tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.2, SPOKEN_RATE)
    hum = 0.3 * np.sin(np.arange(SPOKEN_RATE) * 0.03)
    sound = write(
        tmp_path / "noise.wav", np.concatenate([0 * hum, noise, 0 * hum, hum, noise[:900], 0 * hum])
    )
    done = subprocess.run([*LISTEN, sound, "--model", model, "--hint=Stop"], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", READY + "\n")


@pytest.mark.parametrize(("rate", "width", "channels"), [(8000, 1, 1), (48000, 4, 2), (96000, 3, 6)])
def test_any_common_wav_is_read(tmp_path, rate, width, channels):
    from rts_addon.cli.listen.sound import RATE, WavSource

    tone = 0.4 * np.sin(2 * np.pi * 440 * np.arange(SPOKEN_RATE) / SPOKEN_RATE)
    recording = WavSource(write(tmp_path / "tone.wav", tone, rate, width, channels))
    blocks = []
    while (block := recording.read()) is not None:
        blocks.append(block)
    sound = np.concatenate(blocks)
    assert len(sound) == pytest.approx(RATE, abs=20) and np.abs(np.fft.rfft(sound, RATE)).argmax() == 440


def test_a_noisy_stream_at_a_microphones_rate_is_cut_as_it_comes(say):
    from rts_addon.cli.listen.sound import RATE, Cutter

    stream = at_rate(say("Goblins, chop the tree", "Stop"), 48000)
    stream = (stream + np.random.default_rng(0).normal(0, 0.005, len(stream))).astype(np.float32)
    segmenter = Cutter(48000)
    cut = [part for block in np.array_split(stream, len(stream) // 9600) for part in segmenter.feed(block)]
    assert len(cut) == 2 and len(cut[0]) > 1.5 * RATE > len(cut[1]) and segmenter.finish() == []


def test_what_is_missing_is_one_line_with_the_remedy(tmp_path):
    sound = write(tmp_path / "silence.wav", np.zeros(100))
    (broken := tmp_path / "broken").mkdir()
    for name in ("config.json", "tokenizer.json", "model.safetensors"):
        (broken / name).write_text("{}")
    for arguments, remedy in [
        (["--device", "no such microphone"], "microphone: "),
        ([tmp_path / "none.wav"], "Check the path"),
        ([ROOT / "README.md"], "PCM WAV"),
        ([sound, "--model", tmp_path / "nowhere"], "Give --model"),
        ([sound, "--model", tmp_path], "Give --model"),
        ([sound, "--model", broken], "Give --model"),
    ]:
        variables = os.environ | {"HF_HUB_OFFLINE": "1"}
        done = subprocess.run([*LISTEN, *arguments], capture_output=True, text=True, env=variables)
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1) and remedy in done.stderr
