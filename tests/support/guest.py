"""A virtual machine with one of Debian's kernels and cgroup v2, which runs one shell script.

What changes a whole machine, such as swap or lockdown, is tested only in here. guest_init.sh says
what the script can count on.
"""
import os
import re
import shutil
import tarfile
from pathlib import Path

import pytest

from support.paths import SOURCE, TRACER
from support.process import run

KERNELS = ["6.1", "6.12"]
SWAP_BYTES = 64 << 20
KERNEL_OPTIONS = "quiet panic=-1 mitigations=off init_on_alloc=0 cryptomgr.notests"
X86_64 = ["qemu-system-x86_64", "-append", f"console=ttyS0 {KERNEL_OPTIONS}"]


def kernel_image(name):
    folder = Path(os.environ.get("WTRACE_KERNELS", SOURCE / "build/tools/kernels"))
    if not (folder / name).is_file():
        pytest.skip(f"no Linux {name} in {folder}: `./run test` fetches it")
    return folder / name


def libraries_of(programs):
    return set(re.findall(r"\s(/\S+) \(0x", run("ldd", *programs, status=None).stdout))


def put(root, files):
    """`files` maps a path in the guest to the file that it is a copy of."""
    for inside, outside in files.items():
        path = root / str(inside).lstrip("/")
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(outside, path)


def run_machine(work, machine, kernel, script, files, mib=320):
    """Boots `machine`, a QEMU command, and returns a copy of the guest's /out."""
    root = work / "root"
    put(root, {**files, "/init": Path(__file__).with_name("guest_init.sh"), "/script": script})
    (root / "init").chmod(0o755)
    run("sh", "-c", 'find . | cpio -o -H newc -R 0:0 >"$0"', work / "initramfs", cwd=root)
    disks = []
    for name, size in (("swap", SWAP_BYTES), ("out", 256 << 20)):
        with open(work / f"{name}.disk", "wb") as disk:
            disk.truncate(size)
        disks += ["-drive", f"file={work}/{name}.disk,if=none,id={name},format=raw",
                  "-device", f"nvme-ns,drive={name}"]
    run(*machine, "-accel", "tcg", "-m", mib, "-nodefaults", "-display", "none", "-no-reboot",
        "-kernel", kernel, "-initrd", work / "initramfs", "-serial", f"file:{work}/console",
        "-device", "nvme,serial=disks", *disks)
    with tarfile.open(work / "out.disk") as archive:
        assert archive.getnames(), (work / "console").read_text(errors="replace")
        archive.extractall(work / "out")
    for large in ("initramfs", "swap.disk", "out.disk"):
        (work / large).unlink()
    shutil.rmtree(root)
    return work / "out"


def boot(work, version, script, programs):
    """Runs the script on Linux `version`, one of KERNELS, and returns a copy of the guest's /out.

    The tracer and `programs` are on the guest's PATH. Every capture that `detach` ended must have
    succeeded.
    """
    programs = [TRACER, shutil.which("busybox"), *programs]
    files = {**{f"/bin/{Path(program).name}": program for program in programs},
             **{library: library for library in libraries_of(programs)}}
    out = run_machine(work, X86_64, kernel_image(version), script, files)
    assert (out / "release").read_text().startswith(f"{version}.")
    for log in out.glob("*.log"):
        assert log.read_text().endswith("status 0\n") and "Not watched" not in log.read_text(), \
            log.read_text()[-3000:]
    return out
