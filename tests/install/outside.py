"""The main job, as a user does it with an installed wtrace and nothing of the checkout."""
import shutil
import signal
import subprocess

from support.paths import SOURCE
from support.process import PATIENCE, run


def build_example(prefix, folder):
    shutil.copytree(SOURCE / "examples/decode_loop", folder)
    run("cmake", "-S", folder, "-B", folder / "build", "-G", "Ninja",
        f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", folder / "build")
    return folder / "build/decode_loop"


def trace_and_read(spawn, prefix, program, folder):
    target = spawn(program, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    tracer = spawn(prefix / "bin/wtrace-bpf", "--pid", target.pid, "--wait", "-o", "run.bin",
                   cwd=folder, stderr=subprocess.PIPE, text=True)
    assert any(line.startswith("tracing ") for line in tracer.stderr)
    target.stdin.write(b"to be or not to be\n")
    target.stdin.flush()
    assert len(target.stdout.readline()) == 33
    tracer.send_signal(signal.SIGINT)
    assert tracer.wait(PATIENCE) == 0 and target.poll() is None
    assert run(prefix / "bin/wtrace", "run.bin", cwd=folder).stdout.startswith("32 windows, 1 req")
    assert "on_cpu" in run(prefix / "bin/wtrace", "why", "run.bin", cwd=folder).stdout
