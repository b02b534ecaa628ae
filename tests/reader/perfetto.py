"""Imports a timeline into Perfetto's own trace processor, and queries it."""
import itertools
import os
import struct
from pathlib import Path

import pytest

from samples import wtrace
from support.ctx import _numbers as varints, wire_fields
from support.process import run

APPEND, FINALIZE, QUERY = 1, 2, 3
COMPLAINTS = "select name, value from stats where value > 0 and severity != 'info'"

# At each end of each arrow the process, the thread and the slice; and when the second slice begins.
FLOWS = """select a.process, a.thread, a.name, b.process, b.thread, b.name, b.ts
           from flow join placed a on a.id = slice_out join placed b on b.id = slice_in"""
PLACED = """create view placed as
            select slice.*, process.name as process, thread.name as thread
            from slice join thread_track on thread_track.id = track_id join thread using (utid)
            join process using (upid)"""


def varint(value):
    return bytes([value & 0x7f | 0x80]) + varint(value >> 7) if value > 0x7f else bytes([value])


def field(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def rows_of(result):
    fields = list(wire_fields(result))
    assert not dict(fields).get(2), dict(fields)[2]
    cells = []
    for batch in (dict(wire_fields(value)) for number, value in fields if number == 3):
        sources = {1: itertools.repeat(None),
                   2: (n - (n >> 63 << 64) for n in varints(batch.get(2, b""))),
                   3: (n for n, in struct.iter_unpack("<d", batch.get(3, b""))),
                   4: iter(batch.get(5, b"").decode().split("\0"))}
        cells += [next(sources[kind]) for kind in batch.get(1, b"")]
    return list(zip(*[iter(cells)] * sum(number == 1 for number, _ in fields)))


def query(trace, *queries):
    """The rows of each query. Perfetto must have nothing to say against the timeline."""
    found = list(Path(os.environ.get("WTRACE_PERFETTO", "/none")).glob("**/trace_processor.wasm"))
    if not found:
        pytest.skip("no trace processor: `./run test` installs it if micromamba is on the PATH")
    calls = [field(2, APPEND) + field(101, wtrace("timeline", trace, "-o", "-").stdout.encode()),
             field(2, FINALIZE),
             *(field(2, QUERY) + field(103, field(1, sql.encode()))
               for sql in (PLACED, COMPLAINTS, *queries))]
    replies = run("node", Path(__file__).with_suffix(".js"), found[0].parent, text=False,
                  input=b"".join(field(1, call) for call in calls)).stdout
    _, complaints, *results = (rows_of(value) for _, reply in wire_fields(replies)
                               for number, value in wire_fields(reply) if number == 203)
    assert complaints == [] and len(results) == len(queries)
    return results
