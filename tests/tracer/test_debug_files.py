"""A target names its own debug files. They give names, but only if the target could read them."""
import os
from pathlib import Path

import pytest

from support import ctx
from support.paths import TRACER
from support.process import AS_NOBODY, NOBODY, run

SOURCE = Path(__file__).with_name("programs") / "debugged.c"
GROUP = 4321
IN_GROUP = [*AS_NOBODY[:-1], f"--groups={GROUP}"]
AS_POWERLESS_ROOT = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"]


def build(folder, *options, name="program"):
    run("cc", "-g", "-O1", "-rdynamic", *options, SOURCE, "-o", name, cwd=folder)
    return folder / name


def split(program, *options):
    debug = program.with_name("names")
    run("objcopy", "--only-keep-debug", *options, program, debug)
    run("objcopy", "--strip-all", f"--add-gnu-debuglink={debug}", program)
    return debug


def frames(program, before):
    """Each function in the capture, with its source file."""
    out = program.with_name("run.csv")
    run(TRACER, "-o", out, "--loop", "step", "--threshold", 1, "--", *before, program,
        env={"SUDO_UID": 0})
    found = [dict(ctx.wire_fields(body)) for kind, body
             in ctx.wire_fields(Path(f"{out}.ctx").read_bytes()[16:]) if kind == 16]
    named = {frame[2].decode(): frame.get(4, b"").decode() for frame in found}
    assert "__libc_start_main" in named
    return named


def was_read(path, action):
    os.utime(path, (0, 1))
    return action(), path.stat().st_atime != 0


@pytest.mark.parametrize("owner, mode, before, is_used", [
    ((0, 0), 0o644, AS_NOBODY, True),
    ((0, 0), 0o640, AS_NOBODY, False),
    ((0, GROUP), 0o640, IN_GROUP, True),
    ((0, GROUP), 0o604, IN_GROUP, False),
    ((NOBODY, NOBODY), 0o600, [], True),
    ((NOBODY, NOBODY), 0o600, AS_POWERLESS_ROOT, False),
], ids=["public", "root's", "its group's", "denied to its group", "root", "root without power"])
def test_a_debug_link_is_opened_with_the_targets_rights(root, public, owner, mode, before, is_used):
    program = build(public)
    debug = split(program)
    os.chown(debug, *owner)
    debug.chmod(mode)
    named, is_read = was_read(debug, lambda: frames(program, before))
    assert (named.get("hidden_work") == "debugged.c", is_read) == (is_used, is_used)


@pytest.mark.parametrize("is_hidden", [False, True])
def test_a_link_is_resolved_among_the_targets_own_mounts(root, public, is_hidden):
    program, folder = build(public, "-Wl,--build-id=none"), public / "host"
    folder.mkdir()
    debug = split(program).rename(folder / "names")
    (public / "names").symlink_to(debug)
    hide = ["unshare", "-m", "sh", "-c", f'mount -t tmpfs none {folder} && exec "$0"']
    named, is_read = was_read(debug, lambda: frames(program, hide * is_hidden))
    assert ("hidden_work" in named, is_read) == (not is_hidden, not is_hidden)


def share_with_dwz(folder, link):
    programs = [build(folder), build(folder, name="twin")]
    run("dwz", "-m", "shared", "-M", link, *programs, cwd=folder)
    return programs[0], folder / "shared"


@pytest.mark.parametrize("link, mode", [("shared", 0o644), ("{}/shared", 0o644),
                                        ("{}/shared", 0o600)])
def test_the_file_of_dwz_is_opened_with_the_targets_rights(root, public, link, mode):
    program, shared = share_with_dwz(public, link.format(public))
    shared.chmod(mode)
    named, is_read = was_read(shared, lambda: frames(program, AS_NOBODY))
    assert (named["hidden_work"] == "debugged.c", is_read) == (mode == 0o644, mode == 0o644)


def test_a_decoy_for_the_file_of_dwz_does_not_send_libdw_to_the_real_one(root, public):
    """The target sees an empty file at the path, and root sees one that is root's alone."""
    program, shared = share_with_dwz(public, public / "shared")
    shared.chmod(0o600)
    (public / "decoy").touch()
    before = ["unshare", "-m", "sh", "-c", f'mount --bind {public}/decoy {shared} && exec "$@"',
              "sh", *AS_NOBODY]
    assert not was_read(shared, lambda: frames(program, before))[1]


def test_split_dwarf_is_never_opened(root, public):
    program = build(public, "-gsplit-dwarf")
    piece, = public.glob("*.dwo")
    piece.chmod(0o600)
    assert not was_read(piece, lambda: frames(program, AS_NOBODY))[1]


def test_a_pipe_in_place_of_a_debug_file_does_not_hold_the_tracer(root, public):
    program = build(public)
    debug = split(program)
    debug.unlink()
    os.mkfifo(debug, 0o666)
    assert "hidden_work" not in frames(program, AS_NOBODY)


@pytest.mark.parametrize("mib", [1, 200])
def test_compressed_symbols_are_unpacked_up_to_a_limit(root, public, mib):
    """MiniDebugInfo, padded with streams of zeros."""
    program = build(public)
    debug = split(program)
    zeros = run("xz", "-0", input=bytes(1 << 20), text=False).stdout
    (public / "packed").write_bytes(run("xz", "-0c", debug, text=False).stdout + zeros * (mib - 1))
    debug.unlink()
    run("objcopy", "--add-section", f".gnu_debugdata={public}/packed", program)
    assert ("hidden_work" in frames(program, [])) == (mib == 1)


@pytest.mark.parametrize("claimed", [None, 1 << 31])
def test_a_debug_file_that_claims_to_unpack_past_the_limit_is_left_alone(root, public, claimed):
    program = build(public)
    debug = split(program, "--compress-debug-sections=zlib")
    sections = run("readelf", "-SW", debug).stdout.splitlines()
    row, = (line for line in sections if ".debug_info" in line)
    if claimed:
        with open(debug, "r+b") as file:
            file.seek(int(row.split("PROGBITS")[1].split()[1], 16) + 8)  # ch_size
            file.write(claimed.to_bytes(8, "little"))
    assert ("hidden_work" in frames(program, [])) == (not claimed)
