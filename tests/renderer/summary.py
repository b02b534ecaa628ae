"""Reads what the renderer prints when it ends."""
import re
from typing import NamedTuple

PATTERN = re.compile(r"draws: (\d+) specialised, (\d+) ubershader\n"
                     r"shaders: (\d+) required, (\d+) speculative, (\d+) cached\n"
                     r"(\d+) frames, (\d+) slow, p50 (\S+) ms, p99 (\S+) ms, max (\S+) ms\n")


class Summary(NamedTuple):
    specialised: float
    ubershader: float
    required: float
    speculative: float
    cached: float
    frames: float
    slow: float
    p50: float
    p99: float
    longest: float


def read_summary(output: str) -> Summary:
    match = PATTERN.fullmatch(output)
    assert match, output
    return Summary(*map(float, match.groups()))
