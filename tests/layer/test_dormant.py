"""What the layer costs a program that nobody traces."""
from collections import Counter

from support.paths import TEST_BIN
from support.process import run


def calls(env):
    spied = {**env, "LD_PRELOAD": TEST_BIN / "liblayer_spy.so"}
    return Counter(run(TEST_BIN / "layer_game", "fifo", env=spied).stdout.split())


def test_only_making_a_device_reads_the_clock_or_waits_for_the_lock(enabled, tmp_path):
    assert calls(enabled) == {"clock": 1, "lock": 2}  # two of its devices can present
    recording = calls({**enabled, "WTRACE_VULKAN_TRACE": tmp_path / "rows.csv"})
    assert recording["clock"] > 30 and recording["lock"] > 30
