"""The .ctx format, written down a second time so that tests do not trust the C code.

It reads both versions, and writes version 1. Each kind of record is a named tuple whose fields
default to zero. Arrays are dicts by name, as in `span.self_ns["run_queue"]`; when writing, names
may be left out. A state is an index into STATES, or its name if version 1 had none for it.
"""
import struct
from collections import namedtuple
from pathlib import Path

MAGIC = b"WTRACE_CTX\n\0"
CTX_HEADER = MAGIC + struct.pack("<I", 1)
STATES = ("on_cpu", "run_queue", "cpu_throttled", "disk", "page_fault", "mutex", "wait", "sleep",
          "stopped", "gpu")
DECLARED = ("compile", "queue", "pipeline", "gpu", "pacing", "background")
ALL_STATES = (1 << len(STATES)) - 1
TRACE_WINDOWS, TRACE_ROWS = 1, 2
END_NOT_YET, END_SIGNAL, END_DURATION, END_TARGET_EXIT, END_WRITE_ERROR, END_EXCERPT = range(6)
SPAN_WINDOW, SPAN_FRAME, SPAN_PROMPT = 1, 2, 3
IN_TRACE, HAS_USAGE, HAS_PATH = 1, 2, 4
JOB_REQUIRED, JOB_SPECULATIVE, JOB_PIPELINE = range(3)

_ARRAYS = {"states": STATES, "declared": DECLARED}
_KINDS = {}


def _kind(number, name, layout):
    """`layout` is words of field:code. A code is struct's, an array's name, or `text`: the rest."""
    fields = [word.split(":") for word in layout.split()]
    defaults = [{} if code in _ARRAYS else 0 if code in "HIQ" else "" for _, code in fields]
    kind = namedtuple(name, [field for field, _ in fields], defaults=defaults)
    kind.KIND, kind.CODES = number, [code for _, code in fields]
    _KINDS[number] = kind
    return kind


Capture = _kind(1, "Capture", "trace_kind:I pid:I start_ns:Q start_unix_ns:Q slow_us:Q ring_kib:I"
                " kernel_states:I unknown_fields:I probe_abi:I source:16s comm:16s"
                " tracer_version:16s kernel_release:64s exe:256s")
TraceId = _kind(2, "TraceId", "hash:Q")
Counts = _kind(3, "Counts", "time_ns:Q fired:Q written:Q fast:Q lost:Q context_lost:Q end:I"
               " reserved:I")
Span = _kind(4, "Span", "kind:H flags:H tid:I number:Q start_ns:Q end_ns:Q declared_us:declared"
             " self_ns:states held_ns:states major_faults:Q minor_faults:Q disk_bytes:Q"
             " driver_spin_ns:Q")
Compile = _kind(5, "Compile", "submitted_us:Q start_us:Q finish_us:Q hash:Q ticket:Q tid:I kind:H"
                " stage:H")
Stack = _kind(6, "Stack", "id:I text:text")
OffCpu = _kind(7, "OffCpu", "start_ns:Q end_ns:Q run_queue_ns:Q throttled_ns:Q tid:I state:I"
               " stack:I rival_pid:I rival:16s")
Sample = _kind(8, "Sample", "time_ns:Q period_ns:Q tid:I stack:I")
Thread = _kind(9, "Thread", "time_ns:Q tid:I is_loop:I comm:16s state_ns:states")
Rival = _kind(10, "Rival", "time_ns:Q loop_ns:Q others_ns:Q pid:I own:I comm:16s")
FaultFile = _kind(11, "FaultFile", "time_ns:Q major:Q minor:Q fault_ns:Q disk_bytes:Q path:text")
Limits = _kind(12, "Limits", "time_ns:Q quota_us:Q period_us:Q allowed_cpus:I online_cpus:I"
               " affinity:text")
Hang = _kind(13, "Hang", "start_ns:Q time_ns:Q tid:I state:I stack:I span_kind:I")
Note = _kind(14, "Note", "time_ns:Q text:text")
Gap = _kind(25, "Gap", "start_ns:Q end_ns:Q pid:I has_loop:I")


def _format(code, text_size):
    if code in _ARRAYS:
        return f"<{len(_ARRAYS[code])}Q"
    return f"{text_size}s" if code == "text" else f"<{code}"


def _unpack(kind, body):
    values = []
    for code in kind.CODES:
        layout = struct.Struct(_format(code, len(body)))
        cells = layout.unpack(body[:layout.size].ljust(layout.size, b"\0"))
        body = body[layout.size:]
        if code in _ARRAYS:
            values.append(dict(zip(_ARRAYS[code], cells)))
        elif isinstance(cells[0], bytes):
            values.append(cells[0].split(b"\0")[0].decode(errors="surrogateescape"))
        else:
            values.append(cells[0])
    return kind(*values)


def _read_version_1(data):
    at = 0
    while at + 4 <= len(data):
        number, size = struct.unpack_from("<HH", data, at)
        at += 4 + size
        if at <= len(data) and number in _KINDS:
            yield _unpack(_KINDS[number], data[at - size:at])


def _varint(data, at):
    value = shift = 0
    while data[at] & 0x80:
        value, shift, at = value | (data[at] & 0x7f) << shift, shift + 7, at + 1
    return value | data[at] << shift, at + 1


def _numbers(data):
    at = 0
    while at < len(data):
        value, at = _varint(data, at)
        yield value


def wire_fields(data):
    """The (number, value) pairs of a Protocol Buffers message, up to where it is cut short."""
    at = 0
    while at < len(data):
        try:
            key, at = _varint(data, at)
            value, at = _varint(data, at)
        except IndexError:
            return
        if key & 7:
            value, at = data[at:at + value], at + value
        if at <= len(data):
            yield key >> 3, value


def _convert(kind, fields, states):
    values = {}
    for number, (name, code) in enumerate(zip(kind._fields, kind.CODES), 1):
        value = fields.get(number, 0 if code in "HIQ" else b"")
        if code in _ARRAYS:
            cells, names = list(_numbers(value)), states if code == "states" else DECLARED
            value = {**dict.fromkeys(_ARRAYS[code], 0),
                     **{names[i]: cell for i, cell in zip(cells[::2], cells[1::2])}}
        elif isinstance(value, bytes):
            value = value.decode(errors="surrogateescape")
        elif name == "end_ns":
            value += values["start_ns"]
        elif name == "state":
            value = STATES.index(states[value]) if states.get(value) in STATES \
                else states.get(value, value)
        elif name == "kernel_states":
            value = sum(1 << STATES.index(state) for bit, state in states.items()
                        if value >> bit & 1 and state in STATES)
        values[name] = value
    return kind(**values)


def _read_version_2(data):
    cause, frame, states, frames = 15, 16, {}, {}
    for number, body in wire_fields(data):
        fields = dict(wire_fields(body))
        if number == cause:
            name = fields[2].decode()
            states[fields.get(1, 0)] = {"lock": "mutex", "gpu_wait": "gpu"}.get(name, name)
        elif number == frame:
            line = fields[2] + (b" (%s)" % fields[3] if 3 in fields else b"") + b"\n"
            frames[fields[1]] = line.decode(errors="surrogateescape")
        elif number == Stack.KIND:
            yield Stack(fields[1], "".join(frames[i] for i in _numbers(fields.get(2, b""))))
        elif number in _KINDS:
            yield _convert(_KINDS[number], fields, states)


def read_ctx(path):
    """The whole records so far, in order, without the kinds that version 1 did not have."""
    data = Path(path).read_bytes()
    assert data[:12] == MAGIC
    return list({1: _read_version_1, 2: _read_version_2}[data[12]](data[16:]))


def only(kind, records):
    return [record for record in records if isinstance(record, kind)]


def pack(record, size=None):
    """One record with its head. `size` drops the struct's tail."""
    body = b""
    for code, value in zip(record.CODES, record):
        if code in _ARRAYS:
            assert set(value) <= set(_ARRAYS[code])
            cells = [value.get(name, 0) for name in _ARRAYS[code]]
        else:
            cells = [value.encode(errors="surrogateescape") if isinstance(value, str) else value]
        body += struct.pack(_format(code, len(cells[0]) if code == "text" else 0), *cells)
    body = body[:size]
    return struct.pack("<HH", record.KIND, len(body)) + body


def write_ctx(path, records):
    """`records` are named tuples, or bytes that `pack` made."""
    Path(path).write_bytes(CTX_HEADER + b"".join(
        record if isinstance(record, bytes) else pack(record) for record in records))
