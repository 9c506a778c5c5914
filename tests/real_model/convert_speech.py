"""Downloads Whisper and a Piper voice into the folder named by the one argument.

Whisper is written in whisper.cpp's format: its sizes, mel filters, tokens and tensors, in that order.
"""

import json
import shutil
import struct
import sys
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from huggingface_hub import hf_hub_download, snapshot_download
from numpy.typing import NDArray
from safetensors.numpy import load_file

WHISPER = "openai/whisper-tiny"
WHISPER_FILES = ["config.json", "model.safetensors", "preprocessor_config.json", "vocab.json"]
VOICES = "rhasspy/piper-voices"
VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"

MAGIC = int.from_bytes(b"ggml")
HALF_PRECISION = 1
SIZES = [
    "vocab_size",
    "max_source_positions",
    "d_model",
    "encoder_attention_heads",
    "encoder_layers",
    "max_target_positions",
    "d_model",
    "decoder_attention_heads",
    "decoder_layers",
    "num_mel_bins",
]
# Parts of a tensor's name in Transformers and in whisper.cpp. They are replaced in this order.
RENAMED = [
    ("model.", ""),
    (".layers.", ".blocks."),
    ("encoder.layer_norm", "encoder.ln_post"),
    ("decoder.layer_norm", "decoder.ln"),
    ("final_layer_norm", "mlp_ln"),
    ("_layer_norm", "_ln"),
    ("self_attn", "attn"),
    ("encoder_attn", "cross_attn"),
    ("q_proj", "query"),
    ("k_proj", "key"),
    ("v_proj", "value"),
    ("out_proj", "out"),
    ("fc1", "mlp.0"),
    ("fc2", "mlp.2"),
    ("embed_positions.weight", "positional_embedding"),
    ("embed_tokens", "token_embedding"),
]


def write_numbers(out: BinaryIO, *numbers: int) -> None:
    out.write(struct.pack(f"<{len(numbers)}i", *numbers))


def write_tokens(out: BinaryIO, ids: dict[str, int]) -> None:
    """The vocabulary writes a printable byte as itself, and numbers the other bytes from 256 on."""
    printable = [byte for byte in range(256) if chr(byte).isprintable() and byte != ord(" ")]
    others = [byte for byte in range(256) if byte not in printable]
    byte_of = {chr(byte): byte for byte in printable} | {chr(256 + at): byte for at, byte in enumerate(others)}
    write_numbers(out, len(ids))
    for token in sorted(ids, key=ids.__getitem__):
        write_numbers(out, len(token))
        out.write(bytes(byte_of[character] for character in token))


def write_tensor(out: BinaryIO, name: str, weights: NDArray[Any]) -> None:
    for theirs, ours in RENAMED:
        name = name.replace(theirs, ours)
    is_half = weights.ndim > 1 and "positional" not in name
    shaped = weights.reshape(-1, 1) if "conv" in name and weights.ndim == 1 else weights
    write_numbers(out, shaped.ndim, len(name), int(is_half), *reversed(shaped.shape))
    out.write(name.encode() + shaped.astype("<f2" if is_half else "<f4").tobytes())


def convert_whisper(target: Path) -> None:
    folder = Path(snapshot_download(WHISPER, allow_patterns=WHISPER_FILES))
    config = json.loads((folder / "config.json").read_bytes())
    filters = np.array(json.loads((folder / "preprocessor_config.json").read_bytes())["mel_filters"], "<f4")
    unfinished = target.with_suffix(".part")
    with unfinished.open("wb") as out:
        write_numbers(out, MAGIC, *(config[size] for size in SIZES), HALF_PRECISION, *filters.shape)
        out.write(filters.tobytes())
        write_tokens(out, json.loads((folder / "vocab.json").read_bytes()))
        for name, weights in load_file(folder / "model.safetensors").items():
            write_tensor(out, name, weights)
    unfinished.replace(target)


def copy_voice(target: Path) -> None:
    for ending in ("", ".json"):
        shutil.copyfile(hf_hub_download(VOICES, VOICE + ending), f"{target}{ending}")


if __name__ == "__main__":
    copy_voice(Path(sys.argv[1]) / "voice.onnx")
    convert_whisper(Path(sys.argv[1]) / "whisper-tiny.bin")
