"""Times one peer on raw 16 kHz recordings, with greedy decoding and word times, and prints JSON.

Usage: python speech-peer.py PEER CHECKPOINT_FOLDER SCRATCH_FOLDER RECORDING.pcm...
Needs `pip install openai-whisper faster-whisper transformers`. Every peer gets the checkpoint's own weights.
"""

import json
import os
import sys
import time
from pathlib import Path
from typing import Callable

import numpy as np

Transcriber = Callable[[np.ndarray], list[dict]]
THREADS = min(os.cpu_count() or 1, 8)

# From the names of the Transformers library to OpenAI's, applied in order.
RENAMES = {
    "model.": "",
    "layers": "blocks",
    "self_attn_layer_norm": "attn_ln",
    "encoder_attn_layer_norm": "cross_attn_ln",
    "final_layer_norm": "mlp_ln",
    "encoder.layer_norm": "encoder.ln_post",
    "decoder.layer_norm": "decoder.ln",
    "self_attn": "attn",
    "encoder_attn": "cross_attn",
    "q_proj": "query",
    "k_proj": "key",
    "v_proj": "value",
    "out_proj": "out",
    "fc1": "mlp.0",
    "fc2": "mlp.2",
    "embed_positions.weight": "positional_embedding",
    "embed_tokens": "token_embedding",
}


def openai_name(name: str) -> str:
    for theirs, ours in RENAMES.items():
        name = name.replace(theirs, ours)
    return name


def openai_whisper(checkpoint: Path) -> Transcriber:
    import torch
    from safetensors.torch import load_file
    from whisper.model import ModelDimensions, Whisper

    torch.set_num_threads(THREADS)
    config = json.loads((checkpoint / "config.json").read_text())
    width, heads, layers = config["d_model"], config["decoder_attention_heads"], config["decoder_layers"]
    encoder = (config["num_mel_bins"], config["max_source_positions"], width, heads, config["encoder_layers"])
    model = Whisper(ModelDimensions(*encoder, config["vocab_size"], config["max_target_positions"], width, heads, layers))
    model.load_state_dict({openai_name(k): v for k, v in load_file(checkpoint / "model.safetensors").items()})
    aligned = torch.zeros(layers, heads, dtype=torch.bool)
    for layer, head in json.loads((checkpoint / "generation_config.json").read_text())["alignment_heads"]:
        aligned[layer, head] = True
    model.alignment_heads = aligned.to_sparse()

    def transcribe(sound: np.ndarray) -> list[dict]:
        segments = model.transcribe(sound, word_timestamps=True, fp16=False)["segments"]
        return [{"text": w["word"], "start": w["start"], "end": w["end"]} for s in segments for w in s["words"]]

    return transcribe


def faster_whisper(checkpoint: Path, scratch: Path, batched: bool) -> Transcriber:
    from ctranslate2.converters import TransformersConverter
    from faster_whisper import BatchedInferencePipeline, WhisperModel

    converted = scratch / "ctranslate2"
    if not converted.exists():
        TransformersConverter(str(checkpoint), copy_files=["tokenizer.json"]).convert(str(converted), quantization="int8")
    model = WhisperModel(str(converted), device="cpu", compute_type="int8", cpu_threads=THREADS)
    runner = BatchedInferencePipeline(model) if batched else model

    def transcribe(sound: np.ndarray) -> list[dict]:
        segments, _ = runner.transcribe(sound, beam_size=1, word_timestamps=True)
        return [{"text": w.word, "start": w.start, "end": w.end} for s in segments for w in s.words]

    return transcribe


def main(peer: str, checkpoint: str, scratch: str, *recordings: str) -> None:
    if peer == "openai-whisper":
        transcribe = openai_whisper(Path(checkpoint))
    else:
        transcribe = faster_whisper(Path(checkpoint), Path(scratch), batched=peer.endswith("batched"))
    results = []
    for recording in recordings:
        began, began_cpu = time.perf_counter(), time.process_time()
        words = transcribe(np.fromfile(recording, np.int16).astype(np.float32) / 32768)
        results.append({"words": words, "seconds": time.perf_counter() - began, "cpuSeconds": time.process_time() - began_cpu})
    json.dump(results, sys.stdout)


main(*sys.argv[1:])
