"""What happens at the output path."""
import os
import subprocess

import pytest

from support.paths import READER, TRACER
from support.process import run
from support.traces import read_windows
from support.tracing import read_json


def capture(puppet, trace, out, windows):
    target = puppet()
    tracer = trace("--pid", target.pid, "-o", out, "--no-kernel")
    target.do(f"loop request windows={windows}")
    tracer.stop()


def test_an_earlier_output_is_kept_with_its_context(puppet, trace, out):
    capture(puppet, trace, out, 3)
    capture(puppet, trace, out, 5)
    assert len(read_windows(out)) == 5
    old = read_json(f"{out}.old")
    assert (old["windows"], old["lost"]) == (3, 0)


def test_a_failed_attach_touches_nothing(root, spawn, out):
    out.write_text("precious")
    other = spawn("cat", stdin=subprocess.PIPE)
    run(TRACER, "--pid", other.pid, "-o", out, status=1)
    run(TRACER, "-o", out, "--", "true", status=1)
    assert os.listdir(out.parent) == ["run.bin"] and out.read_text() == "precious"


@pytest.mark.parametrize("planted", ["run.bin", "run.bin.ctx"])
def test_a_symbolic_link_is_not_followed(root, puppet, out, planted):
    victim = out.parent / "victim"
    victim.write_text("precious")
    (out.parent / planted).symlink_to(victim)
    assert "symbolic link" in run(TRACER, "--pid", puppet().pid, "-o", out, status=1).stderr
    assert victim.read_text() == "precious"
    assert sorted(os.listdir(out.parent)) == [planted, "victim"]


def test_a_hard_link_or_a_link_at_the_old_name_is_not_written_through(puppet, trace, out):
    victim = out.parent / "victim"
    victim.write_text("precious")
    os.link(victim, out)
    (out.parent / "run.bin.old").symlink_to(victim)
    capture(puppet, trace, out, 1)
    assert victim.read_text() == "precious" and len(read_windows(out)) == 1


def test_a_trace_can_be_piped_to_the_reader(puppet, trace):
    target = puppet()
    tracer = trace("--pid", target.pid, "-o", "-", stdout=subprocess.PIPE)
    target.do("loop request windows=6")
    tracer.stop()
    assert run(READER, "-", stdin=tracer.process.stdout).stdout.startswith("6 windows")
