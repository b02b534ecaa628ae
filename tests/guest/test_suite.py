"""The tracer's own tests, run by pytest inside the guest on each kernel. Under emulation that takes
long, so `./run kernels` does it and ctest does not. FILES are the test files, and TARGETS and TOOLS
the programs that they start. The other files need compilers, PAM, Vulkan, a real disk or a real
CPU's speed."""
import shutil
import sysconfig
from pathlib import Path

import pytest

from support.guest import KERNELS, X86_64, kernel_image, libraries_of, run_machine
from support.paths import BUILD, ENGINE, READER, SOURCE, TEST_BIN, TRACER

FILES = ["test_windows", "test_frames", "test_errors", "test_faults", "test_files", "test_gaps",
         "test_liars", "test_live", "test_privilege", "test_reattach", "test_targets"]
TARGETS = ["puppet", "puppet_v2", "libpuppet_library.so", "host", "shuffle", "libplugin_alpha.so",
           "libplugin_beta.so", "liar", "future_liar", "mock_llama"]
TOOLS = ["python3", "sh", "unshare", "nsenter", "setsid", "setpriv", "prlimit", "mount", "umount",
         "cat", "true", "nice", "sync", "fincore", "readelf", "objcopy"]
OTHERS = ["/usr/sbin/bpftool", "/etc/passwd", "/etc/group"]
PACKAGES = ["pytest", "_pytest", "pluggy", "iniconfig", "attr", "packaging"]
SCRIPT = """export PATH=/usr/bin:/bin WTRACE_BUILD={build} WTRACE_ATTACHES=10 WTRACE_PATIENCE=600
mkdir /dev/pts
mount -t devpts none /dev/pts
mkdir -p /var/tmp
chmod 1777 /tmp /var/tmp
python3 -B -m pytest -q --tb=short --assert=plain -p no:cacheprovider {tests} \\
    -k "not page_cache" >pytest.txt 2>&1
echo $? >status
"""


def files_of_the_suite():
    """Each has the same path in the guest."""
    standard, packages = Path(sysconfig.get_path("stdlib")), Path(pytest.__file__).parents[1]
    tools = {f"/usr/bin/{name}": shutil.which(name, path="/usr/bin:/bin") for name in TOOLS}
    unwinder = f"/lib/{sysconfig.get_config_var('MULTIARCH')}/libgcc_s.so.1"  # for pthread_exit
    binaries = [TRACER, READER, ENGINE, unwinder, *OTHERS,
                *(TEST_BIN / name for name in TARGETS), *standard.glob("lib-dynload/*.so")]
    folders = [standard, SOURCE / "tests", *(packages / name for name in PACKAGES)]
    same = [*binaries, *libraries_of([*binaries, *tools.values()]), *packages.glob("py.py"),
            *(path for folder in folders for path in folder.rglob("*.py*")
              if "test" not in path.relative_to(folder).parts)]
    return {"/bin/busybox": shutil.which("busybox"), **tools, **{path: path for path in same}}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("version", KERNELS)
def test_in_the_guest(tmp_path, version, name):
    script = tmp_path / "script"
    script.write_text(SCRIPT.format(build=BUILD, tests=SOURCE / f"tests/tracer/{name}.py"))
    out = run_machine(tmp_path, X86_64, kernel_image(version), script, files_of_the_suite(),
                      mib=1024)
    said = (out / "pytest.txt").read_text()
    assert (out / "status").read_text() == "0\n", said
    print(f"\n{name} on {version}: {said.splitlines()[-1]}")
