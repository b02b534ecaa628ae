"""Every one-liner in docs/ runs under bpftrace, and prints a line like the one on its page."""
import re
import signal
import subprocess

import pytest

from support.paths import ENGINE, RENDERER, SOURCE
from support.process import PATIENCE, wait_until

PAGES = "".join(page.read_text() for page in [SOURCE / "README.md", *SOURCE.glob("docs/*.md")])
ONE_LINERS = re.findall(r"^# bpftrace -p \$PID -e '(.*)'\n(.*)$", PAGES, re.M)
# Tells when a one-liner that prints only at its exit has something to print. It goes inside the
# action: a probe of its own would be attached at another moment, and could fire alone.
WITNESS = '@witnessed++; if (@witnessed == 3) { printf("witnessed\\n"); } }'


def shape(line):
    """A pattern for the line with any numbers, bars and thread names."""
    pattern = re.sub(r"\d+K?|@+(?=\|)|(?<=\[)compile-\d+| +", "\0", line)
    return "^" + re.escape(pattern).replace("\0", r"[-\w @]+") + "$"


def test_none_escapes_this_file():
    assert len(ONE_LINERS) == len(re.findall(r"bpftrace +-", PAGES)) >= 8


@pytest.mark.parametrize("script, sample", ONE_LINERS, ids=range(len(ONE_LINERS)))
def test_a_one_liner(root, spawn, model, tmp_path, script, sample):
    if re.search("compile_|frame_end|:event", script):
        target = spawn(RENDERER, "--frames", 0, "--draws", 20, "--new-every", 2, "--width", 64,
                       "--height", 64, env={"XDG_CACHE_HOME": tmp_path})
    else:
        target = spawn(ENGINE, "--model", model, "--prompt", "a b a b a", "-n", 8, "--spec", 3,
                       "--repeat", 0, "--threads", 1, stdout=subprocess.DEVNULL)
    sign = shape(sample)
    if "print" not in script:
        script, sign = script.removesuffix("}") + WITNESS, "^witnessed"
    printed = tmp_path / "printed"
    with open(printed, "w") as output:
        bpftrace = spawn("bpftrace", "-B", "line", "-p", target.pid, "-e", script, stdout=output,
                         stderr=output)
    wait_until(lambda: bpftrace.poll() is not None or re.search(sign, printed.read_text(), re.M),
               "its probe to fire")
    bpftrace.send_signal(signal.SIGINT)
    assert bpftrace.wait(PATIENCE) == 0, printed.read_text()
    assert re.search(shape(sample), printed.read_text(), re.M), printed.read_text()
