import pytest

from clients import Server


@pytest.fixture
def stories(models):
    return models / "stories260k-f32.gguf"


@pytest.fixture
def serve(llama, spawn, trace, out):
    """Starts llama-server, and a tracer on it."""
    def start(model, *options, tracing=(), **more):
        server = Server(spawn, llama, model, *options, **more)
        return server, trace("--pid", server.pid, "-o", out, *tracing)

    return start
