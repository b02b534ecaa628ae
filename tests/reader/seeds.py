#!/usr/bin/python3
"""Writes the corpora that the fuzz targets start from: FOLDER/trace, ctx and times."""
import gzip
import struct
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from floods import message, varint  # noqa: E402
from samples import EXAMPLE, rich_frames, rich_windows  # noqa: E402

if len(sys.argv) != 2:
    sys.exit("usage: seeds.py FOLDER")
traces, contexts, times = (Path(sys.argv[1], name) for name in ("trace", "ctx", "times"))
for folder in (traces, contexts, times):
    folder.mkdir(parents=True, exist_ok=True)
for name, capture in (("windows", rich_windows()), ("frames", rich_frames())):
    capture.write(traces / name)
    # fuzz_ctx takes the kind of trace and the version from the first byte.
    context = traces / f"{name}.ctx"
    (contexts / name).write_bytes(bytes([2 + (name == "frames")]) + context.read_bytes()[16:])
    context.unlink()
(traces / "example").write_text(EXAMPLE)
(traces / "example.gz").write_bytes(gzip.compress(EXAMPLE.encode()))


def numbers(*values):
    return b"".join(map(varint, values))


def version_2(span_kind):
    """The kinds of record that only version 2 has, by their numbers in format/ctx.h."""
    records = [
        message(16, 1, b"decode", b"libmodel.so", b"model.c", 12),
        message(16, 2, b"main", b"server"),
        message(6, 1, numbers(1, 2)), message(17, 1, 7, 7, 0, 20, 2, b"server", b"loop"),
        message(17, 2, 9, 10, 0, 20, 2, b"backup", b"writer"), message(18, 1, 1, b"futex", b"lock"),
        message(19, 1, 0, 1), message(19, 2, 3, 2, 1, 2, 1, 3, numbers(1, 5, 1)),
        message(20, 10**9, 2 * 10**9, 10**8), message(21, 10**9, 1 << 30, 1 << 30, 1 << 29, 1),
        message(22, 0, 10**9, 10**9, 10**9, 11 * 10**8, 10**8, 10**7, 0, 0, 0, 1, 9, 2, 0, 12),
        message(23, 10**9, 10**8), message(24, 3, 10**9, numbers(1, 0, 900))]
    for i in range(12):
        us = 80_000 if i == 3 else 10_000
        usage = numbers(0, us * 1000)
        records.append(message(4, span_kind, 7, 7, i, 10**9 + i * 10**8, us * 1000, None,
                               usage, usage, *[None] * 5, numbers(1 + (i == 3), 1, us)))
    return b"".join(records)


for first_byte, name in enumerate(("windows-2", "frames-2")):
    (contexts / name).write_bytes(bytes([first_byte]) + version_2(1 + first_byte))
for number, text in enumerate(["14:02", "14:02:11.5", "2:02pm", "2026-03-01 14:02", "90s", "5m",
                               "2026-03-01T13:02:11Z", "2026-03-01 13:02 +0100", "@1772370131"]):
    stamps = struct.pack("<3Q", 10**9, 1772370000 * 10**9, 10**12)
    (times / str(number)).write_bytes(stamps + text.encode())
