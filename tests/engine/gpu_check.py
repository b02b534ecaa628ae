#!/usr/bin/python3
"""Checks the engine's GPU back end against its CPU, and gpu_wait against the engine's own clock."""
import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support.paths import ENGINE, READER, TRACER  # noqa: E402

TOLERANCE = 0.1  # of decode time; a spin in the driver is sampled


def call(*command: object) -> bytes:
    done = subprocess.run([str(word) for word in command], capture_output=True)
    if done.returncode:
        sys.exit(done.stderr.decode(errors="replace").strip())
    return done.stdout


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", nargs="?", choices=("cuda", "hip"), default="cuda")
    parser.add_argument("--engine", default=ENGINE)
    parser.add_argument("--size-mib", type=int, default=256)
    parser.add_argument("--tokens", type=int, default=400)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o777)  # under sudo, the tracer runs and writes as its caller
        model, trace = Path(folder, "model.gguf"), Path(folder, "run.bin")
        call(options.engine, "make-model", "-o", model, "--size-mib", options.size_mib)
        model.chmod(0o644)
        command = [options.engine, "--model", model, "--prompt", "a b c", "-n", options.tokens]
        on_gpu = call(TRACER, "-o", trace, "--", *command, "--device", options.device)
        is_same = on_gpu == call(*command)
        print("text:", "the same as the CPU's" if is_same else "DIFFERS from the CPU's")
        why = json.loads(call(READER, "why", trace, "--json"))
        summary = json.loads(call(READER, trace, "--json"))

    ours = sum(row["share"] for row in why["causes"] if row["cause"] == "gpu_wait")
    theirs = summary["ms_per_window"]["wait"] / summary["ms_per_window"]["total"]
    agrees = abs(ours - theirs) <= TOLERANCE
    print(f"gpu_wait: {ours:.0%} of decode time, against {theirs:.0%} by the engine's own clock:",
          "they agree" if agrees else "they DIFFER")
    print("verdict:", why["verdict"])
    return int(not (is_same and agrees))


if __name__ == "__main__":
    sys.exit(main())
