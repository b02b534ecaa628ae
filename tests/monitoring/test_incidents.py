"""--cgroup and --all: every target's incidents, in a folder of bounded size."""
import re
import shutil
import signal
import time
from pathlib import Path

import pytest

from support.paths import TEST_BIN, TRACER
from support.process import run, wait_until
from support.traces import read_windows
from support.tracing import PUPPET, counts, read_json
from watching import scrape

STEADY = "begin spin=1000 end " * 20
STALL = "begin nap=300000 end "
QUICK = ["--threshold", "250ms", "--after", 0.2]


def test_an_incident_has_an_excerpt_of_its_own_target_and_one_line(watch, puppet):
    watching = watch(*QUICK)
    calm, stalled, outsider = watching.adopt(puppet), watching.adopt(puppet), puppet()
    began = time.time()
    calm.do("loop request windows=7 finish")
    stalled.do(f"loop request {STEADY} {STALL} finish")
    [line] = watching.lines(1)
    watching.tracer.stop()
    [excerpt] = watching.excerpts()
    unit, stamp = re.fullmatch(r"puppet@(.+)_(.{19})\.bin", excerpt.name).groups()
    assert began - 1 <= time.mktime(time.strptime(stamp, "%Y-%m-%dT%H-%M-%S")) <= time.time()
    why = read_json("why", excerpt)
    assert (why["capture"]["pid"], why["capture"]["unit"]) == (stalled.pid, unit)
    assert len(read_windows(excerpt)) == 21 and why["cause"] == "sleep"
    assert line.startswith(f"{excerpt}: a window of") and line.endswith(why["verdict"])
    assert outsider.semaphores() == 0 and len(watching.lines()) == 1


def test_restarts_use_up_no_slot_and_leave_nothing_behind(watch, puppet):
    def descriptors():
        listing = run("ls", "-l", f"/proc/{watching.tracer.pid}/fd", status=None).stdout
        return len(re.findall("anon_inode|puppet", listing))

    def restart():
        target = watching.adopt(puppet)
        target.do("loop" + " windows=2 reopen" * 25)
        target.quit()

    watching = watch(*QUICK)
    restart()
    wait_until(lambda: "target=" not in scrape(watching.tracer), "the series to go")
    before = descriptors()
    for _ in range(3):
        restart()
    wait_until(lambda: "target=" not in scrape(watching.tracer), "the series to go")
    wait_until(lambda: descriptors() <= before, "the detaches")
    watching.adopt(puppet).do("renderer flips=20 nap=300000 flips=1")
    assert "frame" in watching.lines(1)[0] and watching.excerpts()[0].suffix == ".csv"


def test_a_process_that_is_moved_into_the_cgroup_is_found(watch, puppet):
    target = puppet()
    watch().group.add(target.pid)
    wait_until(target.semaphores, "the attach")


def test_a_program_that_gains_probes_in_an_upgrade_is_found(watch, puppet, tmp_path):
    watching = watch()
    plain = puppet(*watching.group.wrapper(), shutil.copy(TEST_BIN / "host", tmp_path / "program"))
    watching.adopt(puppet)  # by now the first has been looked at too
    plain.quit()
    watching.adopt(puppet, shutil.copy(PUPPET, tmp_path / "program"))


def test_a_storm_is_one_incident(watch, puppet):
    watching = watch("--threshold", "50ms")
    watching.adopt(puppet).do("loop request" + " windows=5 begin nap=60000 end" * 25 + " finish")
    watching.tracer.stop()
    [excerpt] = watching.excerpts()
    assert len(read_windows(excerpt)) == 150 and len(watching.lines()) == 1


def test_a_lasting_slowdown_is_an_incident(watch, puppet):
    watching = watch("--threshold", "10000ms", "--after", 0, "--json")
    watching.adopt(puppet).do("loop request" + " begin nap=40000 end" * 80 +
                              " begin nap=100000 end" * 50 + " finish")
    [incident] = wait_until(lambda: watching.events("incident"), "the incident")
    assert incident["reason"] == "a lasting slowdown"
    totals = [window.total for window in read_windows(incident["file"])]
    assert incident["healthy"] is False and min(totals) < 100 <= totals[-1]


def test_a_hang_is_told_while_it_lasts(watch, puppet):
    watching = watch("--hang", 0.3, "--after", 0, "--json")
    target = watching.adopt(puppet)
    target.do("loop request windows=20 begin")
    [incident] = wait_until(lambda: watching.events("incident"), "the incident")
    assert incident["verdict"].startswith("Hung") and "puppet_serve" in incident["verdict"]
    assert [hang["pid"] for hang in watching.events("hang")] == [target.pid]


def test_an_oom_kill_is_an_incident(memory, watch, puppet):
    watching = watch("--after", 0.3, "--hang", 1000, "--json")
    target = watching.adopt(puppet)
    memory.limit_memory(24)
    memory.add(target.pid)
    target.send("loop request windows=20 begin touch=1000000")
    [incident] = wait_until(lambda: watching.events("incident"), "the incident")
    assert incident["reason"] == "an OOM kill" and "limit of 24 MiB" in incident["verdict"]


def test_the_oldest_excerpts_go_and_only_ours_also_after_a_restart(watch, puppet):
    def incident(watching):
        before = len(watching.lines())
        watching.tracer.process.send_signal(signal.SIGUSR1)
        return Path(watching.lines(before + 1)[-1].split(": ")[0])

    first = watch("--after", 0, "--no-kernel", "--before", 1000, "--threshold", "9999ms")
    target = first.adopt(puppet)
    target.do("loop request windows=2000 finish")
    made = [incident(first) for _ in range(4)]
    first.tracer.stop()
    size = made[0].stat().st_size + Path(f"{made[0]}.ctx").stat().st_size
    lookalike = Path(shutil.copy(made[0], first.folder / "puppet@x_2001-01-01T00-00-00.bin"))
    made[0].write_text("the user's own")

    for mib, kept in ((2.5 * size / 2**20, made[3:]), (0, [])):
        watching = watch("--after", 0, "--no-kernel", "--before", 1000, "--threshold", "9999ms",
                         "--disk-mib", mib)
        target.do("request windows=2000 finish")
        newest = incident(watching)
        watching.tracer.stop()
        assert set(watching.excerpts()) == {lookalike, made[0], *kept, newest}
        assert counts(newest).written == 2000


def test_a_targets_name_stays_a_name(watch, puppet, tmp_path):
    watching = watch(*QUICK, "--json")
    name = '..\n"\\\x1b$(x)'
    watching.adopt(puppet, shutil.copy(PUPPET, tmp_path / name)).do(f"loop {STALL} finish")
    [incident] = wait_until(lambda: watching.events("incident"), "the incident")
    assert incident["target"] == '..\\x0a"\\\\x1b$(x)'
    assert re.fullmatch(r"\w[\w.@-]+", watching.excerpts()[0].name)


def test_all_finds_what_runs_and_what_comes_later(root, tmp_path):
    """In a pid namespace, where every process is the test's own."""
    script = f"""
        feed() {{ until [ -e $1 ]; do sleep 0.01; done; echo "loop {STEADY} {STALL} finish"; }}
        feed go | {PUPPET} &
        {TRACER} --all -o incidents/ --threshold 250ms --after 0 >printed 2>said & tracer=$!
        until grep -q tracing said; do sleep 0.01; done
        links=$(ls -l /proc/$tracer/fd | grep -c bpf_link)
        cp {PUPPET} later; feed go | ./later &
        until [ $(ls -l /proc/$tracer/fd | grep -c bpf_link) = $((links + 7)) ]; do sleep 0.01; done
        touch go
        until [ $(grep -c 'a window of' printed) = 2 ]; do sleep 0.01; done
        kill $tracer; wait $tracer"""
    run("unshare", "--pid", "--fork", "--kill-child", "--mount-proc", "sh", "-c", script,
        cwd=tmp_path)
    whys = [read_json("why", path) for path in (tmp_path / "incidents").glob("*.bin")]
    assert sorted((why["capture"]["comm"], why["cause"]) for why in whys) == \
        [("later", "sleep"), ("puppet", "sleep")]


@pytest.mark.parametrize("words, status, reason", [
    ("--cgroup no/such.service -o folder", 1, "/sys/fs/cgroup/no/such.service is no cgroup"),
    ("--cgroup x -o file/folder", 1, "cannot keep incidents in file/folder"),
    ("--cgroup x --pid 1", 2, "give one of"),
    ("--cgroup x -o -", 2, "need a folder"),
    ("--cgroup x --metrics 9435", 2, "ADDRESS:PORT"),
])
def test_wrong_usage_is_named(root, tmp_path, words, status, reason):
    (tmp_path / "file").touch()
    assert reason in run(TRACER, *words.split(), status=status, cwd=tmp_path).stderr
