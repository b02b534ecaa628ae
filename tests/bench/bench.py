"""Measures what wtrace costs, beside its peers. Prints a table and writes BUILD/bench.json."""
from __future__ import annotations

import argparse
import dataclasses
import json
import os
import platform
import re
import sys
import tempfile
from pathlib import Path

import kernel
import probes
import programs
import tracer
import watching
from results import Row, markdown
from rig import CPUS, Rig

BENCHES = {bench.__name__: bench for bench in [
    probes.off, probes.events, probes.windows, probes.slow_frame, programs.engine,
    programs.renderer, programs.llama_server, programs.llama_prompt, kernel.round_trips,
    kernel.page_faults, kernel.context, tracer.start_and_stop, tracer.sustained, tracer.footprint,
    watching.many_targets, watching.soak]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--only", nargs="+", choices=BENCHES, default=list(BENCHES)[:-1],
                        help="the soak runs only when it is named")
    arguments = parser.parse_args()
    if os.geteuid() != 0 or len(CPUS) < 2:
        sys.exit("the benchmark needs root and two CPUs")

    rows: list[Row] = []
    for name in arguments.only:
        print(f"measuring {name}", file=sys.stderr)
        with tempfile.TemporaryDirectory(dir=arguments.build) as scratch, \
                Rig(arguments.build.resolve(), Path(scratch).resolve()) as rig:
            rows += BENCHES[name](rig)

    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    model = (processor or [platform.machine()])[0]
    machine = f"{len(CPUS)} CPUs, {model}, Linux {platform.release()}"
    print(f"{machine}\n\n{markdown(rows)}")
    (arguments.build / "bench.json").write_text(json.dumps(
        {"machine": machine, "rows": [dataclasses.asdict(row) for row in rows]}, indent=1) + "\n")


if __name__ == "__main__":
    main()
