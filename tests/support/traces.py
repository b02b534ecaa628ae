"""The two trace formats, written down a second time so that tests do not trust the C code."""
import struct
from collections import namedtuple
from pathlib import Path

Window = namedtuple(
    "Window",
    "req win T accepted flags pad pos t total pre ram_adapt tick setup run commit draft join wait"
    " pool jobs vram_hits cpu_entries cpu_misses pcie ram_reads file_reads file_bytes ram_moved"
    " ram_staged gpu_swapped", defaults=[0] * 30)
RECORD = struct.Struct("<6iq13d10q")
WINDOW_HEADER = b"STRATA_WT1\n\0" + struct.pack("<I", 216)

Frame = namedtuple("Frame", "number duration_us retained overwritten events")
Event = namedtuple("Event", "type frame draw time_us route pipeline_hash shader_hash ticket"
                   " a b c d")
ROWS_HEADER = ("# hybrid-trace-v1; times are monotonic us; "
               "type,frame,draw,time_us,route,pipeline_hash,shader_hash,ticket,a,b,c,d\n")


def read_windows(path):
    """The whole records so far."""
    data = Path(path).read_bytes()
    assert data[:16] == WINDOW_HEADER
    whole = (len(data) - 16) // RECORD.size * RECORD.size
    return [Window(*fields) for fields in RECORD.iter_unpack(data[16:16 + whole])]


def read_frames(path):
    """The frames so far; the last may still lack events."""
    text = Path(path).read_text()
    assert text.startswith(ROWS_HEADER)
    frames = []
    for line in text.split("\n")[1:-1]:
        cells = line.split(",")
        if cells[0] == "frame":
            frames.append(Frame(*map(int, cells[1:]), []))
        else:
            frames[-1].events.append(
                Event(*(int(cell, 16 if i in (5, 6) else 10) for i, cell in enumerate(cells))))
    return frames
