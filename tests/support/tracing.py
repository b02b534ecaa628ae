"""A running tracer, and a target that does as it is told."""
import json
import os
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

from support import ctx
from support.paths import READER, TEST_BIN, TRACER
from support.process import PATIENCE, run, wait_until

PUPPET = TEST_BIN / "puppet"


class Tracer:
    """Started by the `trace` fixture. Its words go to a file, so they never block it."""

    def __init__(self, spawn, log, *arguments, before=(), **options):
        self.log = log
        with open(log, "wb") as errors:
            self.process = spawn(*before, TRACER, *arguments, stderr=errors, **options)
        self.pid = self.process.pid

    def said(self):
        return self.log.read_text(errors="replace")

    def wait_to_say(self, words):
        wait_until(lambda: self.process.poll() is not None or words in self.said(), words)
        assert words in self.said(), self.said()
        return self

    def wait(self, status=0):
        assert self.process.wait(PATIENCE) == status, self.said()
        return self.said()

    def stop(self, status=0):
        os.kill(self.pid, signal.SIGINT)
        return self.wait(status)


class Puppet:
    """See tracer/programs/puppet.c for the words that it knows."""

    def __init__(self, spawn, *command, **options):
        self.process = spawn(*(command or [PUPPET]), stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                             text=True, **options)
        self.pid = self.process.pid
        assert self.process.stdout.readline() == "ready\n"

    def send(self, words):
        self.process.stdin.write(words + "\n")
        self.process.stdin.flush()

    def do(self, words, answer="ok"):
        """Returns the numbers that the words asked for."""
        self.send(words)
        *numbers, last = self.process.stdout.readline().split()
        assert last == answer
        return [int(number) for number in numbers]

    def semaphores(self):
        return self.do("semaphores")[0]

    def quit(self):
        self.process.stdin.close()
        assert self.process.wait(PATIENCE) == 0


def context(trace, kind):
    return [record for record in ctx.read_ctx(f"{trace}.ctx") if isinstance(record, kind)]


def counts(trace):
    return context(trace, ctx.Counts)[-1]


def stacks_of(trace, records):
    texts = {stack.id: stack.text for stack in context(trace, ctx.Stack)}
    return [texts.get(record.stack, "") for record in records]


def read_json(*arguments):
    return json.loads(run(READER, *arguments, "--json").stdout)


def keep_apart(target, tracer):
    """Beside a busy neighbour, the tracer would otherwise share the target's CPU, and be blamed."""
    for process, cpu in zip((target, tracer), sorted(os.sched_getaffinity(0))):
        for thread in os.listdir(f"/proc/{process.pid}/task"):
            with suppress(ProcessLookupError):
                os.sched_setaffinity(int(thread), {cpu})


def check_nothing_is_at_fault(why):
    """For real computing, whose speed on a shared machine can move by half from one second to the
    next. The verdict is right to tell that, but it may blame nothing else."""
    assert not why.get("serving"), why["verdict"]
    assert why["healthy"] is True or why["cause"] in ("on_cpu", "steal"), why["verdict"]


def wait_for_windows(trace, count):
    wait_until(lambda: os.path.getsize(trace) >= 16 + 216 * count, f"{count} windows in {trace}")


def state_of(pid):
    return Path(f"/proc/{pid}/stat").read_text().rsplit(") ", 1)[1][0]


def freeze(pid):
    os.kill(pid, signal.SIGSTOP)
    wait_until(lambda: state_of(pid) == "T", "the process to stop")


def child_of(pid):
    children = Path(f"/proc/{pid}/task/{pid}/children")
    return int(wait_until(children.read_text, "a child").split()[0])
