"""llama-server and Ollama, with clients that keep their own clocks."""
import json
import os
import random
import signal
import socket
import subprocess
import time
import urllib.request
from dataclasses import dataclass, field

import pytest

from support.process import run, wait_until

WORDS = "once upon a time there was little girl named lily she loved to play in the park".split()


def story(words, seed):
    dice = random.Random(seed)
    return " ".join(dice.choice(WORDS) for _ in range(words))


@dataclass
class Answer:
    """Times are the client's, in seconds. `last` is the last object of the stream."""
    sent: float = field(default_factory=time.time)
    arrivals: list = field(default_factory=list)
    last: dict = None

    def check_times(self, row):
        first, gaps = self.arrivals[0], [b - a for a, b in zip(self.arrivals, self.arrivals[1:])]
        # The client is Python, on the server's CPUs, and so up to a few time slices late.
        assert row["ttft_ms"] == pytest.approx(1e3 * (first - self.sent), rel=0.1, abs=25)
        assert row["longest_gap_ms"] == pytest.approx(1e3 * max(gaps), rel=0.1, abs=25)
        assert 1e3 * (row["tokens"] - 1) / row["tokens_per_second"] == \
            pytest.approx(1e3 * (self.arrivals[-1] - first), rel=0.1, abs=25)


class Service:
    def __init__(self):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]

    def start(self, spawn, *command, **options):
        self.process = spawn(*command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                             **options)
        self.pid = self.process.pid
        wait_until(self.is_up, "the server")

    def open(self, path, body=None):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        return direct.open(f"http://127.0.0.1:{self.port}/{path}",
                           body and json.dumps(body).encode())

    def is_up(self):
        assert self.process.poll() is None
        try:
            return self.open(self.HEALTH).read()
        except OSError:
            return False

    def stream(self, path, body, answer=None):
        answer = answer or Answer()
        answer.sent = time.time()
        for line in self.open(path, body):
            if line.strip():
                answer.last = json.loads(line.removeprefix(b"data: "))
                answer.arrivals.append(time.time())
        return answer


class Server(Service):
    HEALTH = "health"

    def __init__(self, spawn, llama, model, *options, before=()):
        super().__init__()
        defaults = {"-t": 1, "-c": 1024, "-m": model}
        self.start(spawn, *before, llama / "llama-server", "--host", "127.0.0.1", "--port",
                   self.port, "--no-webui", *options,
                   *(word for pair in defaults.items() if pair[0] not in options and pair[1]
                     for word in pair))

    def complete(self, prompt, tokens, answer=None, **more):
        request = {"prompt": prompt, "n_predict": tokens, "ignore_eos": True, "stream": True,
                   "grammar": "root ::= [a-z ]+", **more}
        return self.stream("completion", request, answer)

    def timings(self, first_token, tokens=48):
        return self.complete([first_token, 301, 302, 303, 304], tokens,
                             stream=False).last["timings"]


class Ollama(Service):
    HEALTH = "api/version"

    def __init__(self, spawn, program, model, home, **variables):
        super().__init__()
        variables = {"HOME": home, "OLLAMA_HOST": f"127.0.0.1:{self.port}", "OLLAMA_NO_CLOUD": 1,
                     **variables}
        self.start(spawn, program, "serve", env=variables, start_new_session=True)
        (home / "Modelfile").write_text(f"FROM {model}\n")
        run(program, "create", "tale", "-f", home / "Modelfile", env=variables)

    def generate(self, prompt, tokens, **more):
        options = {"num_predict": tokens, "num_thread": 1, "num_ctx": 512, "temperature": 0}
        return self.stream("api/generate", {"model": "tale", "prompt": prompt, "raw": True,
                                            "options": options, **more})

    def stop(self):
        os.killpg(self.pid, signal.SIGKILL)
