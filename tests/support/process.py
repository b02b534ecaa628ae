"""Runs programs, and waits for conditions rather than for time."""
import os
import subprocess
import time

PATIENCE = int(os.environ.get("WTRACE_PATIENCE", 120))  # seconds before a wait counts as a failure


def environment(extra):
    return {**os.environ, **{name: str(value) for name, value in (extra or {}).items()}}


def run(*command, env=None, status=0, **options):
    """Runs to the end and checks the exit status, unless that is None."""
    options = {"text": True, "errors": "replace", **options} if options.get("text", True) \
        else options
    done = subprocess.run([str(word) for word in command], env=environment(env),
                          capture_output=True, timeout=PATIENCE, **options)
    assert status in (None, done.returncode), f"{command} gave {done.returncode}: {done.stderr}"
    return done


def wait_until(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.005)
    return result
