"""The reader streams: its memory is measured here, and its speed by measure.py."""
import pytest

from measure import EVENTS_A_FRAME, peak_bytes, write_event_rows, write_window_trace
from samples import result


@pytest.mark.parametrize("windows_a_request", [1, 200])
def test_the_summary_of_a_million_windows_needs_under_32_mb(tmp_path, windows_a_request):
    path = write_window_trace(tmp_path / "run", 1_000_000, windows_a_request)
    peak, summary = peak_bytes(path), result(path)
    path.unlink()
    assert summary["windows"] == 1_000_000 and peak < 32e6


def test_event_rows_need_far_less_memory_than_their_size(tmp_path):
    path = write_event_rows(tmp_path / "run", 100)
    assert result(path)["retained"] == 100 * EVENTS_A_FRAME
    assert peak_bytes(path) < path.stat().st_size / 4
    path.unlink()
