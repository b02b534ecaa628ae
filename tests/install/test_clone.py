"""From a git URL to a traced program of one's own, with the tracer's preset."""
from outside import build_example, trace_and_read
from support.paths import SOURCE
from support.process import run


def test_clone_build_install_and_trace(root, spawn, tmp_path):
    clone, prefix = tmp_path / "a clone", tmp_path / "prefix"
    run("git", "-c", "safe.directory=*", "clone", "--depth", 1, SOURCE.as_uri(), clone)
    run("cmake", "--preset", "tracer", "-DCMAKE_C_FLAGS_RELWITHDEBINFO=-O0", cwd=clone)
    run("cmake", "--build", "--preset", "tracer", cwd=clone)
    run("cmake", "--install", "build", "--prefix", prefix, cwd=clone)
    clone.rename(tmp_path / "gone")
    trace_and_read(spawn, prefix, build_example(prefix, tmp_path / "project"), tmp_path)
