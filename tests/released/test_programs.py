"""A program that was built on a release's SDK is traced as it is."""
import gzip
import platform
from pathlib import Path

import pytest

from support.traces import read_frames, read_windows
from support.tracing import Puppet, Tracer, read_json


@pytest.mark.parametrize("stored", Path(__file__).parent.glob(f"*/puppet-{platform.machine()}.gz"),
                         ids=lambda path: path.parent.name)
def test_its_windows_and_frames_are_byte_exact_and_explained(root, spawn, tmp_path, stored):
    program, out = tmp_path / "puppet", tmp_path / "run.bin"
    program.write_bytes(gzip.decompress(stored.read_bytes()))
    program.chmod(0o755)
    target = Puppet(spawn, program, env={"STRATA_WINDOW_TRACE": tmp_path / "own.bin",
                                         "XEMU_VK_HYBRID_TRACE": tmp_path / "own.csv"})
    tracer = Tracer(spawn, tmp_path / "log", "--pid", target.pid, "-o", out)
    tracer.wait_to_say("tracing ")
    target.do("loop request windows=20 begin nap=100000 end finish")
    target.do("renderer events=3 nap=60000 flips=1")
    tracer.stop()
    assert len(read_windows(out)) == 21 and len(read_frames(tmp_path / "run.2.bin")) == 1
    assert out.read_bytes() == (tmp_path / "own.bin").read_bytes()
    assert (tmp_path / "run.2.bin").read_bytes() == (tmp_path / "own.csv").read_bytes()
    assert read_json("why", out)["causes"][0]["cause"] == "sleep"
