"""The Debian packages, unpacked outside the checkout."""
import re

import pytest

from outside import build_example, trace_and_read
from support.paths import BUILD, SOURCE
from support.process import run
from support.tracing import counts

PROGRAMS = {"wtrace": 1, "wtrace-bpf": 8, "wtrace-engine": 1, "wtrace-renderer": 1}


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder)
    return {deb.name.split("_")[0]: deb for deb in folder.glob("*.deb")}


@pytest.fixture(scope="module")
def prefix(packages, tmp_path_factory):
    folder = tmp_path_factory.mktemp("root")
    for deb in packages.values():
        run("dpkg-deb", "--extract", deb, folder)
    return folder / "usr"


def test_the_tracers_package_needs_no_gpu_stack_and_no_compiler(packages):
    assert set(packages) == {"wtrace", "wtrace-examples"}
    depends = run("dpkg-deb", "--field", packages["wtrace"], "Depends").stdout
    assert "libbpf1" in depends and not re.search("vulkan|cuda|hip|rocm|clang|llvm|-dev", depends)


def test_the_licences_of_the_reports_libraries_are_in_the_package(prefix):
    licences = prefix / "share/doc/wtrace/licences"
    assert "Vanderkam" in (licences / "dygraphs").read_text()
    assert "Bostock" in (licences / "d3-hierarchy").read_text()


def test_an_outside_project_is_built_and_traced(root, spawn, prefix, tmp_path):
    trace_and_read(spawn, prefix, build_example(prefix, tmp_path / "project"), tmp_path)


def test_pkg_config_finds_the_sdk(root, spawn, prefix, tmp_path):
    flags = run("pkg-config", "--cflags", "--libs", "wtrace",
                env={"PKG_CONFIG_PATH": prefix / "lib/pkgconfig"}).stdout.split()
    run("g++", SOURCE / "examples/decode_loop/decode_loop.cpp", *flags, "-o", tmp_path / "program")
    trace_and_read(spawn, prefix, tmp_path / "program", tmp_path)


def test_the_installed_tracer_finds_the_installed_layer(root, prefix, tmp_path):
    run("xvfb-run", "-a", prefix / "bin/wtrace-bpf", "-o", "run.csv", "--", "vkcube", "--c", 5,
        cwd=tmp_path)
    assert counts(tmp_path / "run.csv").fired == 5


def test_the_demo(root, prefix, tmp_path):
    shown = run(SOURCE / "examples/demo.sh", prefix / "bin", tmp_path).stdout
    assert "ms/window: total" in shown and "sha256sum" in shown
    assert (tmp_path / "report.html").stat().st_size and counts(tmp_path / "run.csv").fired > 0


@pytest.mark.parametrize("program", PROGRAMS)
def test_help_version_and_a_man_page_that_has_every_option(prefix, program):
    version = run(prefix / "bin" / program, "--version").stdout
    assert re.match(rf"{program} \d+\.\d+\.\d+\n", version)
    section = PROGRAMS[program]
    page = run("man", "--warnings", "-l", prefix / f"share/man/man{section}/{program}.{section}",
               env={"MANWIDTH": 500, "LC_ALL": "C"})
    options = set(re.findall(r"--[a-z][a-z-]+", run(prefix / "bin" / program, "--help").stdout))
    assert not page.stderr and not [option for option in options if option not in page.stdout]


@pytest.mark.parametrize("line, offered", [
    ("wtrace wh", "why"), ("wtrace diff --fa", "--fail-above"), ("wtrace-bpf --no", "--no-kernel"),
    ("wtrace-engine ma", "make-model"), ("wtrace-renderer --hy", "--hybrid")])
def test_bash_completion(prefix, tmp_path, line, offered):
    script = """PATH=$0/bin:$PATH; . "$0/share/bash-completion/completions/$1"
        COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _wtrace "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
    assert run("bash", "-c", script, prefix, *line.split(), cwd=tmp_path).stdout == offered + "\n"
