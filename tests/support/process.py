"""Runs programs, and waits for conditions rather than for time."""
import os
import subprocess
import time
from collections.abc import Callable, Mapping
from typing import Any

PATIENCE = int(os.environ.get("WTRACE_PATIENCE", 120))  # seconds before a wait counts as a failure
NOBODY = 65534
AS_NOBODY = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]


def environment(extra: Mapping[str, object] | None) -> dict[str, str]:
    return {**os.environ, **{name: str(value) for name, value in (extra or {}).items()}}


def run(*command: object, env: Mapping[str, object] | None = None, status: int | None = 0,
        **options: Any) -> subprocess.CompletedProcess[Any]:
    """Runs to the end and checks the exit status, unless that is None."""
    options = {"text": True, "errors": "replace", **options} if options.get("text", True) \
        else options
    done = subprocess.run([str(word) for word in command], env=environment(env),
                          capture_output=True, timeout=PATIENCE, **options)
    assert status in (None, done.returncode), f"{command} gave {done.returncode}: {done.stderr}"
    return done


def wait_until(condition: Callable[[], Any], what: str) -> Any:
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.005)
    return result
