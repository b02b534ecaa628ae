#!/usr/bin/python3
"""Prints the table in docs/renderer.md: the default scene from cold, with hybrid on and off.

Usage: measure.py [RENDERER]
"""
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from summary import Summary, read_summary

SEEDS = (1, 2, 3)
MODES = ("on", "off")
COLUMNS = {"slow frames": "slow", "p50 ms": "p50", "p99 ms": "p99", "longest ms": "longest"}
# These would turn tracing on, or move Mesa's cache out of the empty folder or turn it off.
UNWANTED = ("XEMU_VK_HYBRID_TRACE", "WTRACE_VULKAN", "MESA_SHADER_CACHE", "MESA_GLSL_CACHE")


def run_cold(renderer: str, mode: str, seed: int) -> Summary:
    env = {name: value for name, value in os.environ.items() if not name.startswith(UNWANTED)}
    with tempfile.TemporaryDirectory() as cache:
        done = subprocess.run([renderer, "--hybrid", mode, "--seed", str(seed)], check=True,
                              env={**env, "XDG_CACHE_HOME": cache}, stdout=subprocess.PIPE,
                              text=True)
    return read_summary(done.stdout)


def cell(runs: list[Summary], field: str) -> str:
    values = [getattr(run, field) for run in runs]
    digits = 1 if field.startswith("p") else 0
    return f"{median(values):.{digits}f} ({min(values):.{digits}f}–{max(values):.{digits}f})"


def main() -> None:
    build = Path(os.environ.get("WTRACE_BUILD", Path(__file__).resolve().parents[2] / "build"))
    renderer = sys.argv[1] if len(sys.argv) > 1 else str(build / "bin/wtrace-renderer")
    runs: dict[str, list[Summary]] = {mode: [] for mode in MODES}
    for seed in SEEDS:
        for mode in MODES:
            runs[mode].append(run_cold(renderer, mode, seed))
    print(f"| `--hybrid` | frames | {' | '.join(COLUMNS)} |")
    print("|---" * (len(COLUMNS) + 2) + "|")
    for mode in MODES:
        cells = " | ".join(cell(runs[mode], field) for field in COLUMNS.values())
        print(f"| {mode} | {runs[mode][0].frames:.0f} | {cells} |")
    on, off = (sum(run.slow for run in runs[mode]) for mode in MODES)
    print(f"\nSlow frames over all seeds: {on:.0f} with hybrid on, {off:.0f} with it off.")


if __name__ == "__main__":
    main()
