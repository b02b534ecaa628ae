"""Under sudo, doas, pkexec and run0, the command and the files are the caller's.

The first three are the real programs, with rules that exist only in the test's mount namespace.
"""
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from support.process import AS_NOBODY, NOBODY, PATIENCE, run, wait_until
from support.traces import read_windows

SESSION = {"WAYLAND_DISPLAY": "wayland-7", "XDG_RUNTIME_DIR": "/run/user/7"}
REPORT = ["sh", "-c", 'id -u; echo "$WAYLAND_DISPLAY $XDG_RUNTIME_DIR $USER"; exec ./puppet']
WINDOWS = "loop request windows=2\n"

PRIVATE_ETC = """set -e
mount -t tmpfs none /run
mkdir /run/etc /run/work
mount -t overlay -o lowerdir=/etc,upperdir=/run/etc,workdir=/run/work none /etc
"""
RULES = {
    "sudo": """
printf 'Defaults env_reset, !pam_acct_mgmt\\nnobody ALL=(ALL) NOPASSWD: ALL\\n' >/etc/sudoers
""",
    "doas": """
echo 'permit nopass nobody' >/etc/doas.conf
""",
    "pkexec": """
echo 'polkit.addRule(function() { return polkit.Result.YES; });' >/etc/polkit-1/rules.d/0.rules
mkdir -p /run/dbus /run/systemd/seats /run/systemd/sessions /run/systemd/users /run/systemd/machines
dbus-daemon --system --nopidfile >/dev/null
/usr/lib/polkit-1/polkitd --no-debug &
until pkaction >/dev/null 2>&1; do kill -0 $!; sleep 0.02; done
"""}


def assert_all_is_the_callers(stdout, folder):
    assert stdout.splitlines()[:2] == [str(NOBODY), "wayland-7 /run/user/7 nobody"]
    assert len(read_windows(folder / "run.bin")) == 2
    assert {os.stat(folder / name)[4:6] for name in ("run.bin", "run.bin.ctx")} == \
        {(NOBODY, NOBODY)}


@pytest.mark.parametrize("tool", RULES)
def test_the_files_and_the_command_are_the_callers(root, public, tool):
    """The caller has a shell that waits. All that the rules start ends with the pid namespace."""
    tracer = [tool, str(public / "wtrace-bpf"), "-o", "run.bin", "--", *REPORT]
    shell = [*AS_NOBODY, "sh", "-c", f"{shlex.join(tracer)}; exit"]
    done = run("unshare", "--pid", "--kill-child", "--mount-proc", "sh", "-c",
               f"{PRIVATE_ETC}{RULES[tool]}{shlex.join(shell)}; exit", cwd=public,
               env={**SESSION, "SHELL": "/bin/sh"}, input=WINDOWS)
    assert_all_is_the_callers(done.stdout, public)


def start_like_run0(spawn, public, arguments, session):
    """Debian 12 has no run0. It is a process of the caller's, of that name, that only waits."""
    waiter = public / "run0"
    if not waiter.exists():
        shutil.copy("/bin/sh", waiter)
    process = spawn(*AS_NOBODY, waiter, "-c", "read line", *arguments, env=session,
                    stdin=subprocess.PIPE)
    wait_until(lambda: Path(f"/proc/{process.pid}/comm").read_text() == "run0\n", "the stand-in")


def run_as_service(public, *command):
    """With what run0 and PAM set, and with none of the caller's processes above."""
    return subprocess.run(command, cwd=public, input=WINDOWS, capture_output=True, text=True,
                          timeout=PATIENCE, check=True,
                          env={"PATH": os.environ["PATH"], "SUDO_UID": str(NOBODY),
                               "SUDO_GID": str(NOBODY), "XDG_RUNTIME_DIR": "/run/user/0"})


def without_sudo_above(*command):
    """The suite itself may run under sudo. The first process of a pid namespace has no parent."""
    return ["unshare", "--pid", "--kill-child", "--mount-proc", *command]


def test_under_run0_the_display_comes_from_the_process_that_waits(root, spawn, public):
    command = ["./wtrace-bpf", "-o", "run.bin", "--", *REPORT]
    for arguments, session in (["other"], {"WAYLAND_DISPLAY": "other"}), (command, SESSION), \
            (["another"], {"WAYLAND_DISPLAY": "another"}):
        start_like_run0(spawn, public, arguments, session)
    # setsid leaves the tracer to init, as a service is.
    assert_all_is_the_callers(run_as_service(public, "setsid", "--fork", *command).stdout, public)


def test_it_is_said_when_the_callers_environment_cannot_be_found(root, public):
    command = without_sudo_above("./wtrace-bpf", "-o", "run.bin", "--", *REPORT)
    done = run_as_service(public, *command)
    assert done.stdout.startswith(f"{NOBODY}\n") and "may lack your display" in done.stderr


@pytest.mark.parametrize("variable", ["SUDO_UID", "DOAS_USER", "PKEXEC_UID"])
def test_a_caller_who_cannot_be_found_does_not_become_root(root, public, monkeypatch, variable):
    monkeypatch.delenv("SUDO_UID", raising=False)
    said = run("./wtrace-bpf", "-o", "run.bin", "--", "touch", "ran", cwd=public,
               env={variable: "no such user"}, status=1).stderr
    assert f'{variable} is "no such user"' in said and not (public / "ran").exists()
