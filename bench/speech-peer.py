"""Times faster-whisper on some recordings, in int8, with greedy decoding and word times, and prints JSON.

Usage: python speech-peer.py CHECKPOINT_FOLDER CONVERTED_FOLDER RECORDING...
The checkpoint is converted into CONVERTED_FOLDER unless that exists.
"""

import json
import os
import sys
import time
from pathlib import Path

from faster_whisper import WhisperModel

THREADS = min(os.cpu_count() or 1, 8)


def convert(checkpoint: Path, converted: Path) -> None:
    from ctranslate2.converters import TransformersConverter

    draft = converted.with_name(f"{converted.name}.partial")
    converter = TransformersConverter(str(checkpoint), copy_files=["tokenizer.json"])
    converter.convert(str(draft), quantization="int8", force=True)
    # Without this file, faster-whisper assumes 80 mel bands.
    bands = json.loads((checkpoint / "config.json").read_text())["num_mel_bins"]
    (draft / "preprocessor_config.json").write_text(json.dumps({"feature_size": bands}))
    draft.rename(converted)


def main(checkpoint: str, converted: str, *recordings: str) -> None:
    if not Path(converted).exists():
        convert(Path(checkpoint), Path(converted))
    began = time.perf_counter()
    model = WhisperModel(converted, device="cpu", compute_type="int8", cpu_threads=THREADS)
    texts = []
    for recording in recordings:
        segments, _ = model.transcribe(recording, beam_size=1, word_timestamps=True)
        texts.append("".join(segment.text for segment in segments))
    json.dump({"texts": texts, "seconds": time.perf_counter() - began}, sys.stdout)


main(*sys.argv[1:])
