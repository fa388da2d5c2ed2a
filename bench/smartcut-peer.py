"""Cuts a file with smartcut, for a job from stdin, and prints the seconds that it took without its imports."""

import json
import sys
import time

from smartcut.__main__ import main

job = json.load(sys.stdin)
keep = ",".join(f"{cut['start']:.3f},{cut['end']:.3f}" for cut in job["cuts"])
sys.argv = ["smartcut", job["source"], job["output"], "--keep", keep]
began = time.perf_counter()
main()
print(time.perf_counter() - began)
