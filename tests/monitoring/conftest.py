import pytest

from watching import Watch


@pytest.fixture
def watch(quota, trace, tmp_path):
    """Starts a tracer on a cgroup of the test's own."""
    return lambda *options, **more: Watch(trace, quota, tmp_path, *options, **more)
