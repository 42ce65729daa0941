"""Sound from a file or a microphone, and its cutting into utterances.

Speech is told from silence by the Silero detector that comes with faster-whisper. A threshold on loudness
would pass every cough and door to Whisper, which makes up words for them.
"""

import queue
from pathlib import Path
from typing import Any, Self

import av
import numpy as np
from faster_whisper.vad import VadOptions, get_speech_timestamps

from ...core.base.arrays import Floats
from ...core.base.problem import Problem
from .devices import microphone_named

RATE = 16000  # Whisper's
# In seconds.
BLOCK = 0.2
PAUSE = 0.7  # ends an utterance; the comma of "goblins, chop the tree" is shorter
MARGIN = 0.3  # kept on both sides of one
LEAD_IN = 1.0  # of silence is kept, in case speech has just begun
LONGEST = 20.0
DEAD_AFTER = 5.0  # a microphone that sends nothing for this long has gone

_DETECTOR = VadOptions(min_speech_duration_ms=100, min_silence_duration_ms=int(PAUSE * 1000), speech_pad_ms=0)
_MICROPHONE_REMEDY = "Plug one in, allow access to it, or choose one of `python -m sounddevice` with --device"


class WavSource:
    """A WAV file, decoded to mono at Whisper's sample rate and read in blocks like a microphone."""

    rate = RATE

    def __init__(self, path: Path) -> None:
        resampler = av.AudioResampler("flt", "mono", RATE)
        try:
            with path.open("rb") as file, av.open(file, "r", format="wav") as container:
                frames = [part for frame in container.decode(audio=0) for part in resampler.resample(frame)]
                frames += resampler.resample(None)
        except av.FFmpegError:
            raise Problem(str(path), "is not a WAV file that can be read", "Save it as PCM WAV") from None
        except OSError as error:
            raise Problem(str(path), f"cannot be read ({error.strerror})", "Check the path") from None
        self._left = np.concatenate([np.zeros(0, np.float32), *(frame.to_ndarray()[0] for frame in frames)])

    def start(self) -> None:
        """Do nothing, since the file is already decoded."""

    def read(self) -> Floats | None:
        """The next block, or None at the end."""
        block, self._left = np.split(self._left, [int(BLOCK * RATE)])
        return np.nan_to_num(block) if len(block) else None


class MicrophoneSource:
    """A microphone, recorded at its default sample rate, which is the only one that every driver accepts."""

    def __init__(self, device: str | None) -> None:
        try:
            import sounddevice
        except ImportError:
            raise Problem("microphone", "sounddevice is missing", "Run `pip install sounddevice`") from None
        except OSError:
            remedy = "Install it: `sudo apt-get install libportaudio2`, or `sudo dnf install portaudio`"
            raise Problem("microphone", "the PortAudio library is missing", remedy) from None
        self._failures = (sounddevice.PortAudioError, ValueError)
        self._blocks: queue.SimpleQueue[Floats] = queue.SimpleQueue()  # fills while Whisper works
        try:
            chosen = int(device) if device and device.isdecimal() else None
            if device and chosen is None:
                chosen = microphone_named(device, sounddevice.query_devices(), sounddevice.query_hostapis())
            self.rate = int(sounddevice.query_devices(chosen, "input")["default_samplerate"])
            self._stream = sounddevice.InputStream(
                self.rate, int(BLOCK * self.rate), chosen, channels=1, dtype="float32", callback=self._keep
            )
        except self._failures as error:
            raise Problem("microphone", f"none can be opened ({error})", _MICROPHONE_REMEDY) from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stream.close()

    def start(self) -> None:
        try:
            self._stream.start()
        except self._failures as error:
            raise Problem("microphone", f"it does not start ({error})", _MICROPHONE_REMEDY) from None

    def read(self) -> Floats:
        try:
            return self._blocks.get(timeout=DEAD_AFTER)
        except queue.Empty:
            raise Problem("microphone", "it has stopped sending sound", _MICROPHONE_REMEDY) from None

    def _keep(self, samples: Floats, *_: Any) -> None:
        self._blocks.put(samples[:, 0].copy())


class Cutter:
    """Cuts a stream at any sample rate into utterances at Whisper's, by voice activity detection."""

    def __init__(self, rate: int) -> None:
        self._rate = rate
        self._held: Floats = np.zeros(0, np.float32)

    def feed(self, block: Floats) -> list[Floats]:
        self._held = np.concatenate([self._held, block])
        return self._cut(everything=len(self._held) > LONGEST * self._rate)

    def finish(self) -> list[Floats]:
        return self._cut(everything=True) if len(self._held) else []

    def _cut(self, everything: bool) -> list[Floats]:
        sound, margin = _resample(self._held, self._rate), int(MARGIN * RATE)
        spans = [(span["start"], span["end"]) for span in get_speech_timestamps(sound, _DETECTOR)]
        over = [(start, end) for start, end in spans if everything or len(sound) - end >= PAUSE * RATE]
        if everything:
            self._held = self._held[:0]
        elif over:
            self._held = self._held[(over[-1][1] + margin) * self._rate // RATE :]
        elif not spans:
            self._held = self._held[-int(LEAD_IN * self._rate) :]
        padded = np.pad(sound, margin)  # Whisper loses a word that touches either end
        return [padded[start : end + 2 * margin] for start, end in over]


def _resample(samples: Floats, rate: int) -> Floats:
    if rate == RATE:
        return samples
    count = max(round(len(samples) * RATE / rate), 2)
    return (np.fft.irfft(np.fft.rfft(samples), count) * (count / len(samples))).astype(np.float32)
