"""Without root, with capabilities, and with the rights of whoever asked for root."""
import os

import pytest

from support.process import AS_NOBODY, NOBODY, run
from support.traces import read_windows
from support.tracing import Tracer


def with_capabilities(*names):
    listed = ",".join(f"+{name}" for name in names)
    return [*AS_NOBODY, f"--inh-caps={listed}", f"--ambient-caps={listed}"]


@pytest.mark.parametrize("before, words", [
    (AS_NOBODY, "CAP_BPF and CAP_PERFMON are missing; run it with sudo"),
    (with_capabilities("bpf"), "CAP_PERFMON is missing"),
    (with_capabilities("bpf", "perfmon"), "CAP_SYS_PTRACE"),
    (["unshare", "--user", "--map-root-user"], "run it with sudo"),
])
def test_a_missing_permission_is_named(root, puppet, public, before, words):
    said = run(*before, public / "wtrace-bpf", "--pid", puppet().pid, status=1).stderr
    assert words in said and len(said.splitlines()) == 1


@pytest.mark.parametrize("target_user, capabilities", [
    (AS_NOBODY, ["sys_admin"]), ([], ["sys_admin", "sys_ptrace", "dac_read_search"])],
    ids=["own process", "another user's"])
def test_the_documented_capabilities_are_enough(root, spawn, puppet, public, monkeypatch,
                                                target_user, capabilities):
    monkeypatch.setattr("support.tracing.TRACER", public / "wtrace-bpf")
    target = puppet(*target_user, public / "puppet")
    tracer = Tracer(spawn, public / "log", "--pid", target.pid, "-o", public / "run.bin",
                    before=with_capabilities(*capabilities)).wait_to_say("the kernel's causes")
    target.do("loop request windows=3")
    assert "Not watched" not in tracer.stop() and len(read_windows(public / "run.bin")) == 3


AS_IF_SUDO = {"SUDO_UID": NOBODY, "SUDO_GID": NOBODY}


def tree(folder):
    return {path: (path.lstat().st_uid, path.is_file() and path.read_bytes())
            for path in folder.rglob("*")}


@pytest.mark.parametrize("mode, roots, output, options", [
    (0o755, "run.bin", "guarded/run.bin", []),
    (0o775, "run.bin", "guarded/run.bin", []),  # root's group may write, and the caller may not
    (0o755, "run.bin", "link/run.bin", []),
    (0o755, "other", "guarded/run.bin", ["--flight"]),
    (0o1777, "run.bin", "guarded/run.bin", []),
    (0o1777, "run.bin.ctx", "guarded/run.bin", []),
    (0o1777, "run.bin.old", "guarded/run.bin", []),
])
def test_under_sudo_nothing_is_written_where_the_caller_may_not(root, puppet, public, mode, roots,
                                                                output, options):
    guarded = public / "guarded"
    guarded.mkdir()
    guarded.chmod(mode)
    (public / "link").symlink_to(guarded)
    (guarded / "run.bin").write_text("the caller's")
    os.chown(guarded / "run.bin", NOBODY, NOBODY)
    (guarded / roots).write_text("root's")
    os.chown(guarded / roots, 0, 0)
    before = tree(guarded)
    said = run(public / "wtrace-bpf", "--pid", puppet().pid, "-o", public / output, *options,
               env=AS_IF_SUDO, status=1).stderr
    assert "with your own rights" in said and tree(guarded) == before


@pytest.mark.parametrize("tool, variables", [("doas", {"DOAS_USER": "nobody"}),
                                             ("pkexec", {"PKEXEC_UID": NOBODY})])
def test_the_same_holds_under_the_other_tools(root, puppet, public, tool, variables):
    public.chmod(0o755)
    said = run(public / "wtrace-bpf", "--pid", puppet().pid, "-o", public / "run.bin",
               env=variables, status=1).stderr
    assert f"under {tool}, files are written with your own rights" in said
    assert not (public / "run.bin").exists()


def test_under_sudo_a_later_file_does_not_replace_roots(trace, puppet, public):
    public.chmod(0o1777)
    (public / "run.3.bin").write_text("root's")
    target = puppet()
    tracer = trace("--pid", target.pid, "-o", public / "run.bin", env=AS_IF_SUDO)
    target.do("loop request windows=1 loop=1 request windows=1")
    assert "run.3.bin" in tracer.wait(1) and (public / "run.3.bin").read_text() == "root's"
