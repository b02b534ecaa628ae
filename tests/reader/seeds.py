#!/usr/bin/python3
"""Writes the corpora that the fuzz targets start from: FOLDER/trace and FOLDER/ctx."""
import gzip
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from samples import EXAMPLE, rich_frames, rich_windows  # noqa: E402

if len(sys.argv) != 2:
    sys.exit("usage: seeds.py FOLDER")
traces, contexts = (Path(sys.argv[1], name) for name in ("trace", "ctx"))
for folder in (traces, contexts):
    folder.mkdir(parents=True, exist_ok=True)
for name, capture in (("windows", rich_windows()), ("frames", rich_frames())):
    capture.write(traces / name)
    # fuzz_ctx takes the kind of trace and the version from the first byte.
    context = traces / f"{name}.ctx"
    (contexts / name).write_bytes(bytes([2 + (name == "frames")]) + context.read_bytes()[16:])
    context.unlink()
(traces / "example").write_text(EXAMPLE)
(traces / "example.gz").write_bytes(gzip.compress(EXAMPLE.encode()))
