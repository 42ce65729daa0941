"""Finds a Whisper model, and puts it in the form that faster-whisper runs.

OpenAI's models and most fine-tuned ones are published in the Transformers form. CTranslate2's own converter
needs PyTorch to read that, which is gigabytes, so the weights are handed over here with numpy.
"""

import hashlib
import json
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import huggingface_hub
import numpy as np
from ctranslate2.specs import WhisperSpec
from huggingface_hub.errors import RemoteEntryNotFoundError
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from ...core.base.arrays import Floats
from ...core.base.problem import Problem

REMEDY = "Give --model the Hugging Face name of a Whisper model, or a folder that holds one"
CONVERTED, PUBLISHED = "model.bin", "model.safetensors"
COPIED = ("tokenizer.json", "preprocessor_config.json")
# Those of both forms. The weights come last, so that a broken download is taken up again.
FILES = (*COPIED, "generation_config.json", PUBLISHED, "vocabulary.json", "vocabulary.txt", CONVERTED)


def runnable_folder(model: str) -> Path:
    """Return a folder with the model in CTranslate2 form, downloading and converting it only if needed."""
    folder = Path(model).expanduser()
    if not folder.is_dir():
        folder = _fetch(model)
    if not _is_complete(folder):
        raise Problem(model, f"lacks config.json, tokenizer.json, or {PUBLISHED} or {CONVERTED}", REMEDY)
    if (folder / CONVERTED).exists():
        return folder
    weights = (folder / PUBLISHED).resolve()
    key = hashlib.sha256(f"{weights} {weights.stat().st_mtime_ns}".encode()).hexdigest()[:16]
    cache = huggingface_hub.cached_assets_path("rts-preview", "whisper")
    if not (cache / key).exists():
        with tempfile.TemporaryDirectory(dir=cache) as scratch:  # so that half a model is never found
            (draft := Path(scratch) / key).mkdir()
            _convert(folder, draft)
            with suppress(OSError):  # another listener got there first
                draft.rename(cache / key)
    return cache / key


def _is_complete(folder: Path) -> bool:
    has_weights = (folder / CONVERTED).exists() or (folder / PUBLISHED).exists()
    return has_weights and (folder / "config.json").exists() and (folder / "tokenizer.json").exists()


def _fetch(name: str) -> Path:
    """Download a model file by file, since not every mirror lists a model's files."""
    with suppress(OSError, ValueError):
        folder = Path(huggingface_hub.hf_hub_download(name, "config.json", local_files_only=True)).parent
        if _is_complete(folder):
            return folder
    if huggingface_hub.constants.HF_HUB_OFFLINE:
        remedy = "Allow Online Access in Blender's System preferences, or unset HF_HUB_OFFLINE"
        raise Problem(name, "is not on this machine, and downloads are off", f"{remedy}. {REMEDY}")
    try:
        folder = Path(huggingface_hub.hf_hub_download(name, "config.json")).parent
        for file in FILES:
            if not _is_complete(folder):
                with suppress(RemoteEntryNotFoundError):
                    huggingface_hub.hf_hub_download(name, file, revision=folder.name)
    except Exception as error:  # its HTTP library's errors share no base with its own
        fault = f"is no folder, and no model of that name can be downloaded ({type(error).__name__})"
        raise Problem(name, fault, f"Check the connection. {REMEDY}") from None
    return folder


def _convert(source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_text("utf-8"))
    if (generation := source / "generation_config.json").exists():
        config |= json.loads(generation.read_text("utf-8"))
    weights = {name.removeprefix("model."): array for name, array in load_file(source / PUBLISHED).items()}
    sides = ("encoder", "decoder")
    spec = WhisperSpec(*(config[f"{side}_{key}"] for side in sides for key in ("layers", "attention_heads")))
    for side in sides:
        _fill_stack(getattr(spec, side), weights, side)
    _fill(spec.encoder.conv1, weights, "encoder.conv1")
    _fill(spec.encoder.conv2, weights, "encoder.conv2")
    spec.decoder.embeddings.weight = weights["decoder.embed_tokens.weight"]
    spec.decoder.projection.weight = weights.get("proj_out.weight", weights["decoder.embed_tokens.weight"])

    numbers = Tokenizer.from_file(str(source / "tokenizer.json")).get_vocab()
    tokens = sorted(numbers, key=numbers.__getitem__)
    timestamps = [f"<|{step * 0.02:.2f}|>" for step in range(config["vocab_size"] - len(tokens))]
    spec.register_vocabulary(tokens + timestamps)
    spec.config.suppress_ids = config.get("suppress_tokens") or []
    spec.config.suppress_ids_begin = config.get("begin_suppress_tokens") or []
    spec.config.lang_ids = sorted(config.get("lang_to_id", {}).values())
    spec.config.alignment_heads = config.get("alignment_heads", [])
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))
    for name in COPIED:
        if (source / name).exists():
            shutil.copyfile(source / name, target / name)


def _fill_stack(stack: Any, weights: dict[str, Floats], side: str) -> None:
    stack.position_encodings.encodings = weights[f"{side}.embed_positions.weight"]
    _fill_norm(stack.layer_norm, weights, f"{side}.layer_norm")
    for index, layer in enumerate(stack.layer):
        at = f"{side}.layers.{index}"
        _fill_attention(layer.self_attention, weights, f"{at}.self_attn", ("q k v", "out"))
        if side == "decoder":
            _fill_attention(layer.attention, weights, f"{at}.encoder_attn", ("q", "k v", "out"))
        _fill(layer.ffn.linear_0, weights, f"{at}.fc1")
        _fill(layer.ffn.linear_1, weights, f"{at}.fc2")
        _fill_norm(layer.ffn.layer_norm, weights, f"{at}.final_layer_norm")


def _fill_attention(attention: Any, weights: dict[str, Floats], at: str, fused: tuple[str, ...]) -> None:
    for linear, parts in zip(attention.linear, fused, strict=True):
        _fill(linear, weights, *(f"{at}.{part}_proj" for part in parts.split()))
    _fill_norm(attention.layer_norm, weights, f"{at}_layer_norm")


def _fill(layer: Any, weights: dict[str, Floats], *names: str) -> None:
    """Fuse the named linear layers into one. The key projection has no bias, and gets zeros."""
    matrices = {name: weights[f"{name}.weight"] for name in names}
    layer.weight = np.concatenate(list(matrices.values()))
    layer.bias = np.concatenate(
        [weights.get(f"{name}.bias", np.zeros(len(rows), rows.dtype)) for name, rows in matrices.items()]
    )


def _fill_norm(norm: Any, weights: dict[str, Floats], name: str) -> None:
    norm.gamma, norm.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]
