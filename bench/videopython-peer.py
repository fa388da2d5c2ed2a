"""Renders a job from stdin with videopython and prints the seconds that it took, without those of its imports."""

import json
import sys
import time
from contextlib import suppress

from videopython.base.transcription import Transcription, TranscriptionWord
from videopython.editing import VideoEdit

# These register the operations that need a model, if their extras are installed.
with suppress(ImportError):
    import videopython.ai.effects
    import videopython.ai.transforms

job = json.load(sys.stdin)
words = [TranscriptionWord(start=each["start"], end=each["end"], word=each["text"]) for each in job["words"]]
context = {"transcription": Transcription(words=words)} if words else None
began = time.perf_counter()
VideoEdit.from_dict(job["plan"]).run_to_file(job["output_path"], context=context, **job["encoder"])
print(time.perf_counter() - began)
