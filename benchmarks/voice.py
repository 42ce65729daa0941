"""Benchmark of how many synthesised spoken orders come out right, from a WAV file to the game's orders.

    python run.py bench voice [--quick] [--model NAME] [--tuning] [--no-hint] [--each N]

It needs the program espeak-ng, and downloads the recogniser's model and two Piper voices. Sound and
transcripts are cached in out/voice; delete that after a change to `rts listen`. A full run exits with
status 1 if a figure misses its target.
"""

import hashlib
import json
import shutil
import subprocess
import sys
import time
import wave
from functools import cache
from pathlib import Path

from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig

from benchmarks.spoken_orders import REPORTED, SITUATION, TUNING, outcome, village
from benchmarks.support.command import BenchmarkParser
from rts_addon.cli.listen.command import DEFAULT_MODEL
from rts_addon.cli.listen.recogniser import Recogniser
from rts_addon.cli.listen.sound import Cutter, WavSource
from rts_addon.core.language import hint_for

FOLDER = Path(__file__).resolve().parents[1] / "out" / "voice"
VOICES = ("espeak en-us", "piper john", "espeak en-gb+f3", "piper ljspeech")
TARGET = 0.9  # the share of orders that have to come out right

_recogniser = cache(lambda model: Recogniser(model, threads=1))


@cache
def _piper(name: str) -> PiperVoice:
    file = f"en/en_US/{name}/medium/en_US-{name}-medium.onnx"
    return PiperVoice.load(*(hf_hub_download("rhasspy/piper-voices", file + end) for end in ("", ".json")))


def _cache_file(suffix: str, *key: str) -> Path:
    FOLDER.mkdir(parents=True, exist_ok=True)
    return FOLDER / (hashlib.sha256(repr(key).encode()).hexdigest()[:16] + suffix)


def speak(sentence: str, voice: str) -> Path:
    """Synthesise a sentence, and return its WAV file."""
    if not (path := _cache_file(".wav", sentence, voice)).exists():
        engine, name = voice.split()
        if engine == "espeak":
            subprocess.run(["espeak-ng", "-v", name, "-s", "150", "-w", path, sentence], check=True)
        else:
            with wave.open(str(path), "wb") as file:  # without its noise, so that every run is the same
                _piper(name).synthesize_wav(
                    f"{sentence}.", file, SynthesisConfig(noise_scale=0, noise_w_scale=0)
                )
    return path


def hear(sound: Path, model: str, hint: str) -> tuple[list[str], float]:
    """Transcribe a file as `rts listen` does. Return the lines, and the processor seconds that they took."""
    if not (path := _cache_file(".json", sound.name, model, hint)).exists():
        recogniser, recording, cutter = _recogniser(model), WavSource(sound), Cutter(WavSource.rate)
        began, utterances = time.process_time(), []
        while (block := recording.read()) is not None:
            utterances += cutter.feed(block)
        lines = [recogniser.transcribe(utterance, hint) for utterance in utterances + cutter.finish()]
        path.write_text(json.dumps([list(filter(None, lines)), time.process_time() - began]))
    lines, seconds = json.loads(path.read_text())
    return lines, seconds


def main() -> int:
    parser = BenchmarkParser(__doc__)
    parser.add_argument("--model", help="a Whisper model's name or folder")
    parser.add_argument("--tuning", action="store_true", help="the sentences to tune on")
    parser.add_argument("--no-hint", action="store_true")
    parser.add_argument("--each", type=int, default=1, choices=range(1, 5), help="voices for each sentence")
    options = parser.parse(
        full={"model": DEFAULT_MODEL, "every": 1}, quick={"model": "openai/whisper-base", "every": 11}
    )
    if not shutil.which("espeak-ng"):
        sys.exit("This benchmark speaks with espeak-ng, which is not on PATH. Install the package espeak-ng.")
    sentences = list((TUNING if options.tuning else REPORTED).items())[:: options.every]
    print(f"Input: generated speech, {len(sentences)} sentences, recognised by {options.model}.")
    world = village()
    hint = "" if options.no_hint else hint_for(world, SITUATION)
    right: dict[str, list[bool]] = {voice: [] for voice in VOICES}
    obeyed: list[bool] = []  # for each sentence of mere talk, whether it gave an order
    times, wrong = [], 0
    for index, (sentence, expected) in enumerate(sentences):
        for turn in range(options.each):
            voice = VOICES[(index + turn) % len(VOICES)]
            lines, seconds = hear(speak(sentence, voice), options.model, hint)
            found = "; ".join(filter(None, (outcome(line, world, spoken=True) for line in lines))) or None
            times.append(seconds)
            if expected:
                right[voice].append(found == expected)
            else:
                obeyed.append(bool(found))
            if found != expected:
                wrong += bool(found and expected)
                print(f"{voice}: {sentence!r} was heard as {lines}, and gave {found}", flush=True)
    for voice, results in right.items():
        print(f"{voice}: {sum(results)} of {len(results)}")
    results = [result for each in right.values() for result in each]
    print(
        f"Right: {sum(results)} of {len(results)} ({sum(results) / len(results):.0%}); another order: {wrong}"
    )
    print(f"Talk that gave an order: {sum(obeyed)} of {len(obeyed)}")
    print(f"Median processor time of an utterance: {sorted(times)[len(times) // 2]:.1f} s")
    missed = sum(results) < TARGET * len(results) or any(obeyed)
    return int(missed and not options.quick)


if __name__ == "__main__":
    sys.exit(main())
