import pytest

from driver import generate, make_model
from support.traces import read_windows


@pytest.fixture(scope="session")
def made(tmp_path_factory):
    """8 layers of width 64, each with 16 Q8_0 experts of width 160, of which a token uses 2."""
    return make_model(tmp_path_factory.mktemp("made") / "made.gguf", 4)


@pytest.fixture
def traced(tmp_path):
    """generate(), which also gives the windows."""
    def trace(*arguments, env=None, **how):
        path = tmp_path / "trace.bin"
        done = generate(*arguments, env={"STRATA_WINDOW_TRACE": path, **(env or {})}, **how)
        return done, read_windows(path)

    return trace
