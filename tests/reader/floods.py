"""Small gzip files that unpack to more of one thing than any capture has."""
import gzip
import struct
from pathlib import Path

from samples import ctx_start, frame_text, window, write_rows, write_windows
from support import ctx
from support.traces import RECORD, ROWS_HEADER, WINDOW_HEADER

BLOCK = 10_000


def repeated(path, head, block, count):
    """gzip members follow each other, so the block is compressed only once."""
    Path(path).write_bytes(gzip.compress(head) + gzip.compress(block) * (count // BLOCK))
    return path


def rows(path, events, count):
    block = f"frame,1,60000,{BLOCK},0\n{events}"
    return repeated(path, ROWS_HEADER.encode(), block.encode(), count)


def compile_rows(folder, count):
    return rows(folder / "run.gz", "".join(
        f"{1 + i % 2},0,0,9000,0,4,{i:x},{i},1000,2000,8000,9000\n" for i in range(BLOCK)), count)


def event_types(folder, count):
    events = "".join(f"{100 + i},0,0,0,0,0,0,0,0,0,0,0\n" for i in range(count))
    return write_rows(folder / "run", f"frame,1,60000,{count},0\n{events}")


def slow_frames(folder, count):
    return repeated(folder / "run.gz", ROWS_HEADER.encode(), b"frame,1,60000,0,0\n" * BLOCK, count)


def windows(folder, count, windows_a_request=200):
    block = b"".join(RECORD.pack(*window(10 + i % 7, req=i // windows_a_request,
                                         win=i % windows_a_request)) for i in range(BLOCK))
    return repeated(folder / "run.gz", WINDOW_HEADER, block, count)


def requests(folder, count):
    return windows(folder, count, 1)


def varint(value):
    return bytes([value]) if value < 0x80 else bytes([value & 0x7f | 0x80]) + varint(value >> 7)


def message(number, *values):
    """A field of Protocol Buffers whose own fields are `values`; None is left out."""
    body = b"".join(varint(i << 3 | 2) + varint(len(value)) + value if isinstance(value, bytes)
                    else varint(i << 3) + varint(value)
                    for i, value in enumerate(values, 1) if value is not None)
    return varint(number << 3 | 2) + varint(len(body)) + body


def context(folder, make_record, count, of_frames=True):
    """A trace with a .ctx of version 2. `make_record` takes a number
    that will differ in every record."""
    trace = folder / "run"
    if of_frames:
        write_rows(trace, frame_text(0, 60000))
    else:
        write_windows(trace, [window(10)])
    capture, trace_id = ctx_start(trace)
    head = ctx.MAGIC + struct.pack("<I", 2) + message(capture.KIND, capture.trace_kind) + \
        message(trace_id.KIND, trace_id.hash)
    # Each block has its own number in place of the mark, as the top three bytes of a varint.
    mark = b"\xfe\xfd\x0f"
    block = b"".join(make_record(0xf << 28 | 0x7d << 21 | 0x7e << 14 | i) for i in range(BLOCK))
    with gzip.open(folder / "run.ctx", "wb", compresslevel=1) as out:
        out.write(head)
        for i in range(count // BLOCK):
            out.write(block.replace(mark, bytes([i & 0x7f | 0x80, i >> 7 | 0x80, 1])))
    return trace


def ctx_compiles(folder, count):
    return context(folder, lambda n: message(ctx.Compile.KIND, 1, 2, 9, n, n), count)


def ctx_frames(folder, count):
    return context(folder, lambda n: message(ctx.Span.KIND, ctx.SPAN_FRAME, 0, 1, n, n, 7000000),
                   count)


def ctx_threads(folder, count):
    return context(folder, lambda n: message(ctx.Thread.KIND, 1, n), count)


def ctx_requests(folder, count):
    return context(folder, lambda n: message(22, n, n, n, 1000), count, of_frames=False)


def ctx_samples(folder, count):
    """Each has a stack of its own, and is inside the one slow frame."""
    span = message(ctx.Span.KIND, ctx.SPAN_FRAME, ctx.IN_TRACE, 1, 0, 1, 60000000)
    trace = context(folder, lambda n: message(ctx.Sample.KIND, 5, 1000, 1, n), count)
    with gzip.open(folder / "run.ctx", "ab") as out:
        out.write(span)
    return trace
