"""Builds traces and .ctx files whose figures are known, and runs the reader on them."""
import json
from pathlib import Path

import xxhash

from support import ctx
from support.paths import READER
from support.process import run
from support.traces import RECORD, ROWS_HEADER, WINDOW_HEADER, Event, Window

LOOP = 100  # the loop thread's id
MS = 1_000_000
START_NS = 1000 * MS

EXAMPLE = ROWS_HEADER + """frame,412,61250,2,0
1,412,37,9051000,1,0000000000000004,9f3c11d2a07be401,58,9001000,9012000,9050000,9051000
2,412,37,9052000,1,0000000000000004,51aa0c9e33f1d7b2,57,8990000,8991000,9020000,1
"""


def wtrace(*arguments, **options):
    return run(READER, *arguments, **options)


def strict_json(text):
    def refuse(name):
        raise ValueError(f"{name} is not JSON")
    return json.loads(text, parse_constant=refuse)


def result(*arguments, **options):
    return strict_json(wtrace(*arguments, "--json", **options).stdout)


def by(key, rows):
    return {row[key]: row for row in rows}


def cause_ms(causes):
    return {row["cause"]: row["ms"] for row in causes}


def window(total, **fields):
    return Window(**{"T": 1, "total": total, "run": total, **fields})


def write_windows(path, windows):
    Path(path).write_bytes(WINDOW_HEADER + b"".join(RECORD.pack(*each) for each in windows))
    return path


def event(kind, time_us, a=0, b=0, c=0, d=0, draw=0, pipeline=0, shader=0, ticket=0):
    return Event(kind, 0, draw, time_us, 0, pipeline, shader, ticket, a, b, c, d)


def frame_text(number, duration_us, events=(), overwritten=0):
    rows = ["{},{},{},{},{},{:016x},{:016x},{},{},{},{},{}\n".format(*each._replace(frame=number))
            for each in events]
    return f"frame,{number},{duration_us},{len(events)},{overwritten}\n" + "".join(rows)


def write_rows(path, *frames):
    Path(path).write_text(ROWS_HEADER + "".join(frames))
    return path


def ctx_start(path, **facts):
    """The records that tie a .ctx to the trace at `path`."""
    data = Path(path).read_bytes()
    of_windows = data.startswith(WINDOW_HEADER)
    first = data[16:16 + RECORD.size] if of_windows else data.split(b"\n")[1]
    facts = {"comm": "target", "pid": LOOP, "kernel_states": ctx.ALL_STATES, "slow_us": 50000,
             "trace_kind": ctx.TRACE_WINDOWS if of_windows else ctx.TRACE_ROWS, **facts}
    return [ctx.Capture(**facts)] + [ctx.TraceId(xxhash.xxh3_64_intdigest(first))] * bool(first)


def write_context(path, records=(), lost=0, **facts):
    end = ctx.Counts(lost=lost, end=ctx.END_SIGNAL)
    ctx.write_ctx(f"{path}.ctx", [*ctx_start(path, **facts), *records, end])
    return path


def ns(**ms):
    return {name: round(value * MS) for name, value in ms.items()}


class Sample:
    """A capture in the making: spans follow each other, and each state is given in ms."""

    def __init__(self):
        self.now = START_NS
        self.records, self.windows, self.frames = [], [], []
        self.frame_count = 0

    def add(self, *records):
        self.records += records
        return self

    def span(self, kind, number, states, flags=ctx.IN_TRACE, **fields):
        length = sum(ns(**states).values())
        self.add(ctx.Span(kind, flags | ctx.HAS_USAGE, LOOP, number, self.now, self.now + length,
                          self_ns=ns(**states), **fields))
        self.now += length
        return length

    def window(self, times=1, record=None, usage=None, **states):
        for _ in range(times):
            number, t = len(self.windows), (self.now - START_NS) / MS
            length = self.span(ctx.SPAN_WINDOW, number, states, **(usage or {}))
            self.windows.append(window(length / MS, **{"win": number, "t": t, **(record or {})}))
        return self

    def prompt(self, **states):
        self.span(ctx.SPAN_PROMPT, 0, states, flags=0)
        return self

    def frame(self, times=1, events=(), declared=None, **states):
        """The times of `events` are whole, as `self.us` gives them."""
        for _ in range(times):
            slow = sum(states.values()) >= 50
            declared_us = {name: ms * 1000 for name, ms in (declared or {}).items()}
            length = self.span(ctx.SPAN_FRAME, self.frame_count, states, ctx.IN_TRACE * slow,
                               declared_us=declared_us)
            if slow:
                self.frames.append(frame_text(self.frame_count, length // 1000, events))
            self.frame_count += 1
        return self

    def us(self, ms):
        """The stamp `ms` into the next span."""
        return self.now // 1000 + ms * 1000

    def off_cpu(self, ms, state, **fields):
        """A stretch at the start of the next span."""
        return self.add(ctx.OffCpu(self.now, self.now + ms * MS, state=ctx.STATES.index(state),
                                   **{"tid": LOOP, **fields}))

    def threads(self, count, **states):
        return self.add(*(ctx.Thread(tid=LOOP + i, is_loop=i == 0, comm=f"worker-{i}",
                                     state_ns=ns(**states)) for i in range(count)))

    def write(self, path, **facts):
        if self.frame_count:
            write_rows(path, *self.frames)
        else:
            write_windows(path, self.windows)
        return write_context(path, self.records, **facts)


def everything(capture, text):
    """Adds a record of every kind of evidence, with `text` wherever the target names a thing."""
    return capture.add(
        ctx.Stack(1, f"{text} (lib{text})\nmain (target)\n"),
        ctx.Thread(tid=LOOP, is_loop=1, comm=text, state_ns=ns(on_cpu=90, run_queue=70)),
        ctx.Rival(loop_ns=70 * MS, pid=7, comm=text),
        ctx.FaultFile(major=1, fault_ns=MS, path=text),
        ctx.Limits(quota_us=50000, period_us=100000, allowed_cpus=2, online_cpus=2, affinity=text),
        ctx.Note(text=text),
        ctx.Hang(capture.now, capture.now + 60 * MS, LOOP, 1, 1, ctx.SPAN_WINDOW),
        ctx.Compile(capture.us(-9), capture.us(-8), capture.us(15), 0xdd, 6, LOOP + 1, 1, 4),
        ctx.Sample(capture.now + MS, MS, LOOP, 1),
    ).off_cpu(70, "run_queue", stack=1, run_queue_ns=70 * MS, rival_pid=7, rival=text)


def rich_windows(text="name"):
    capture = Sample().prompt(on_cpu=30).window(3, on_cpu=10, record={"ram_moved": 2})
    everything(capture, text).window(on_cpu=10, run_queue=70, record={"file_reads": 5})
    return capture.window(8, on_cpu=9, page_fault=1)


def rich_frames(text="name"):
    capture = everything(Sample().frame(3, on_cpu=10), text)
    events = [event(8, capture.us(1), 1, 0, pipeline=0xaa),
              event(1, capture.us(20), capture.us(1), capture.us(15), capture.us(19),
                    capture.us(20),
                    pipeline=4, shader=0xbb, ticket=7),
              event(9, capture.us(79), 5, 45000, 9, 1)]
    return capture.frame(events=events, on_cpu=10, run_queue=70).frame(8, on_cpu=10)
