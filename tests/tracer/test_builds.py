"""The probes work however the program was compiled and linked."""
import subprocess

import pytest

from support.paths import SOURCE
from support.process import run
from support.traces import read_frames, read_windows
from support.tracing import counts

SDK = [*SOURCE.glob("usdt/*.c"), *SOURCE.glob("format/*.c")]
PROGRAMS = SOURCE / "tests/tracer/programs"
COLLECT = "-ffunction-sections -fdata-sections -Wl,--gc-sections"


def build(command, *sources, program):
    run(*command.split(), "-D_GNU_SOURCE", "-pthread", f"-I{SOURCE}", f"-I{SOURCE}/usdt",
        f"-I{SOURCE}/format", *sources, "-o", program)
    return program


@pytest.mark.parametrize("command", [
    "gcc -O0", "gcc -O3 -flto", "gcc -Os -no-pie -fno-pie -s", f"gcc -O2 {COLLECT}", "clang -O0",
    f"clang -O2 -fuse-ld=lld {COLLECT}", "clang -O3 -flto -fuse-ld=lld -Wl,-z,now"])
def test_a_build_of_the_sdk(trace, out, tmp_path, command):
    program = build(command, PROGRAMS / "puppet.c", *SDK, program=tmp_path / "program")
    own = tmp_path / "own.bin"
    tracer = trace("-o", out, "--slow-ms", 0, "--no-kernel", "--", program, stdin=subprocess.PIPE,
                   stdout=subprocess.PIPE, env={"STRATA_WINDOW_TRACE": own})
    tracer.process.communicate(b"loop request windows=5 finish renderer events=3 flips=2\n")
    tracer.wait()
    assert out.read_bytes() == own.read_bytes() and len(read_windows(out)) == 5
    assert [frame.retained for frame in read_frames(tmp_path / "run.2.bin")] == [3, 0]


@pytest.mark.parametrize("command", ["gcc -O0", "gcc -O2", "clang -O1", "clang -O3"])
def test_one_probe_at_several_sites_with_statics_and_array_items(puppet, trace, out, tmp_path,
                                                                 command):
    program = build(command, PROGRAMS / "liar.c", program=tmp_path / "program")
    assert run("readelf", "-n", program).stdout.count("Name: window_end") > 1
    target = puppet(program)
    tracer = trace("--pid", target.pid, "-o", out, "--no-kernel")
    for site in ("true", "untouched", "absurd"):
        target.do(site)
    tracer.stop()
    assert counts(out)[1:5] == (3, 3, 0, 0)


@pytest.mark.parametrize("linker", ["bfd", "lld"])
def test_probes_in_functions_that_the_linker_dropped(trace, out, tmp_path, linker):
    source = tmp_path / "only_windows.c"
    source.write_text("""#include <wtrace.h>
        int main(void) { struct wtrace_loop loop; wtrace_loop_init(&loop);
            wtrace_window_begin(&loop, 0); wtrace_window_end(&loop, 1, 0, 0); }""")
    program = build(f"clang -O2 -fuse-ld={linker} {COLLECT}", source, *SDK,
                    program=tmp_path / "program")
    assert "wrote 1 windows" in trace("-o", out, "--no-kernel", "--", program).wait()
