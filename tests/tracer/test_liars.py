"""A target that lies cannot crash the tracer, and a failed read is a loss."""
import random
import shutil
import struct

import pytest

from support.paths import READER, TEST_BIN, TRACER
from support.process import run
from support.traces import read_frames, read_windows
from support.tracing import counts

LIAR = TEST_BIN / "liar"


def tell(puppet, trace, out, *lies):
    target = puppet(LIAR)
    tracer = trace("--pid", target.pid, "-o", out, "--live", stdout=open("/dev/null", "w"))
    for lie in lies:
        target.do(lie)
    tracer.stop()


def test_a_failed_read_is_counted_and_never_written_as_zeros(puppet, trace, out):
    tell(puppet, trace, out, "true", "unmapped", "true")
    assert [window.total for window in read_windows(out)] == [2, 2] and counts(out).lost == 1


def test_a_page_that_is_not_resident_is_read(puppet, trace, out):
    tell(puppet, trace, out, "untouched")
    assert (counts(out).written, counts(out).lost) == (1, 0)


def test_a_gap_in_the_numbers_is_a_loss(puppet, trace, out):
    tell(puppet, trace, out, "true", "skip", "true")
    assert counts(out)[1:5] == (7, 2, 0, 5)


def test_absurd_values_stay_within_the_format(puppet, trace, out, tmp_path):
    tell(puppet, trace, out, "absurd", "huge", "no-ring", "wrong-kind", "true")
    assert all(0 <= window.total <= 2**53 / 1e6 for window in read_windows(out))
    [frame] = read_frames(tmp_path / "run.2.bin")
    assert (len(frame.events), frame.overwritten) == (16384, 2**64 - 1 - 16384)
    assert counts(tmp_path / "run.2.bin").lost == 2
    run(READER, "why", out)


def notes_of(image):
    """Where the section header of .note.stapsdt is, and the section's offset and size."""
    table, = struct.unpack_from("<Q", image, 0x28)
    count, = struct.unpack_from("<H", image, 0x3c)
    for header in range(table, table + 64 * count, 64):
        kind, _, _, offset, size = struct.unpack_from("<IQQQQ", image, header + 4)
        if kind == 7 and b"stapsdt" in image[offset:offset + size]:
            return header, offset, size


@pytest.mark.parametrize("seed", range(12))
def test_malformed_notes_give_a_capture_or_one_line(root, puppet, out, tmp_path, seed):
    dice = random.Random(seed)
    image = bytearray(LIAR.read_bytes())
    _, offset, size = notes_of(image)
    for _ in range(1 + seed):
        # Not a probe's or a semaphore's address: a target that lies there only harms itself.
        at = offset + dice.randrange(size)
        start = image.rfind(b"stapsdt\0", 0, at + 1) + 8
        if not start <= at < start + 24:
            image[at] = dice.choice([0, 0xff, dice.randrange(256)])
    program = shutil.copy(LIAR, tmp_path / "broken")
    open(program, "wb").write(image)
    target = puppet(program)
    done = run(TRACER, "--pid", target.pid, "-o", out, "--duration", 0.001, "--no-kernel",
               status=None)
    assert done.returncode == 0 or (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    target.do("true")


def test_notes_past_the_limit_are_refused(root, puppet, tmp_path):
    image = bytearray(LIAR.read_bytes())
    struct.pack_into("<Q", image, notes_of(image)[0] + 32, 1 << 40)
    program = shutil.copy(LIAR, tmp_path / "bloated")
    open(program, "wb").write(image)
    assert "limit of 4 MiB" in run(TRACER, "--pid", puppet(program).pid, status=1).stderr
