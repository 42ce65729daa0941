"""Speech recognition with Whisper, run by faster-whisper."""

from faster_whisper import WhisperModel

from ...core.base.arrays import Floats
from ...core.base.problem import Problem
from .models import REMEDY, runnable_folder

MAX_TOKENS = 80  # of an utterance; it bounds the time lost when Whisper repeats itself
MIN_LOG_PROBABILITY = -1.0  # Whisper's own bound for a failed decoding


class Recogniser:
    """A Whisper model on the processor, which transcribes English one utterance at a time."""

    def __init__(self, model: str, threads: int = 0) -> None:
        try:
            folder = str(runnable_folder(model))
            self._whisper = WhisperModel(folder, device="cpu", compute_type="int8", cpu_threads=threads)
        except Problem:
            raise
        except Exception as error:  # the readers of weights and tokenizers raise plain Exceptions
            raise Problem(model, f"cannot be loaded as a Whisper model ({error!r})", REMEDY) from None

    def transcribe(self, utterance: Floats, hint: str = "") -> str:
        """Return the transcript as one line, which is empty if no words were recognised."""
        segments, _ = self._whisper.transcribe(
            utterance,
            language="en",
            initial_prompt=hint or None,
            temperature=0,
            without_timestamps=True,
            max_new_tokens=MAX_TOKENS,
        )
        sure = " ".join(segment.text for segment in segments if segment.avg_logprob > MIN_LOG_PROBABILITY)
        return " ".join(sure.split()) if any(map(str.isalnum, sure)) else ""
