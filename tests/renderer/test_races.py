"""The renderer built with ThreadSanitizer."""
from summary import read_summary
from support.paths import TEST_BIN
from support.process import run


def test_the_workers_have_no_races(tmp_path):
    # The driver and glslang are not instrumented, so their own synchronisation is invisible.
    # Older runtimes cannot place their shadow memory under a new kernel's randomisation.
    options = "ignore_noninstrumented_modules=1 verbosity=1"
    done = run("setarch", "--addr-no-randomize", TEST_BIN / "renderer_tsan",
               *"--frames 80 --fps 30 --new-every 3 --custom-every 5 --workers 3".split(),
               *"--draws 60 --width 64 --height 32".split(), "--cache-dir", tmp_path / "cache",
               env={"TSAN_OPTIONS": options, "XEMU_VK_HYBRID_TRACE": tmp_path / "rows.csv"})
    assert "Running under ThreadSanitizer" in done.stderr
    assert "WARNING" not in done.stderr
    summary = read_summary(done.stdout)
    assert summary.required > 12 and summary.speculative > 3 and summary.ubershader > 0
