"""The systemd unit."""
import re
import shutil

from support.paths import SOURCE, TRACER
from support.process import run, wait_until
from support.tracing import PUPPET

UNIT = (SOURCE / "monitoring/wtrace.service").read_text()


def setting(name):
    return " ".join(re.findall(rf"^{name}=(.*)", UNIT, re.M)).split()


def test_systemd_accepts_the_unit_and_finds_it_hardened(tmp_path):
    unit = tmp_path / "wtrace.service"
    unit.write_text(UNIT.replace("=wtrace-bpf", f"={TRACER}"))
    assert run("systemd-analyze", "verify", "--man=no", unit).stderr == ""
    run("systemd-analyze", "security", "--offline=yes", "--threshold=50", unit)


def calls_in(names):
    groups = [name for name in names if name[0] == "@"]
    listed = groups and re.findall(r"^ +([@\w-]+)$",
                                   run("systemd-analyze", "syscall-filter", *groups).stdout, re.M)
    return set(names) | (calls_in(listed) if listed else set())


def test_the_units_capabilities_and_system_calls_are_enough(watch, puppet, public, tmp_path):
    kept = ",".join("+" + name[4:].lower() for name in setting("CapabilityBoundingSet"))
    watching = watch("--threshold", "100ms", "--after", 0, before=[
        "strace", "-D", "-f", "-o", tmp_path / "calls", "setpriv", "--no-new-privs",
        f"--bounding-set=-all,{kept}"])
    (public / "private").mkdir(0o700)
    program = shutil.copy(PUPPET, public / "private")
    shutil.chown(public / "private", "nobody")
    target = puppet(*watching.group.wrapper(), "setpriv", "--reuid=nobody", program)
    wait_until(lambda: target.semaphores() >= 5, "the attach")
    target.do("loop request windows=20 begin nap=300000 end finish")
    assert "slept in obey (puppet.c:" in watching.lines(1)[0]
    watching.tracer.stop()
    used = set(re.findall(r"^\d+ +(\w+)\(", (tmp_path / "calls").read_text(), re.M))
    assert "bpf" in used and used - calls_in(setting("SystemCallFilter")) == set()
