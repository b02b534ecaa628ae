"""Files as they come, outputs, and the command line."""
import gzip
import os
import resource
import shutil
import signal
import struct

import pytest

from samples import (EXAMPLE, ctx_start, result, rich_frames, rich_windows, strict_json, window,
                     write_context, write_windows, wtrace)
from support import ctx
from support.traces import ROWS_HEADER, WINDOW_HEADER

CLEAN = EXAMPLE.encode()
HEADER, *ROWS = CLEAN.splitlines(keepends=True)
BODY = b"".join(ROWS)
WRITERS = [("--csv",), ("timeline", "-o"), ("report", "-o")]
SAVED = {
    "crlf": CLEAN.replace(b"\n", b"\r\n"),
    "cr": CLEAN.replace(b"\n", b"\r"),
    "gzip": gzip.compress(CLEAN),
    "gzip in two members": gzip.compress(CLEAN[:150]) + gzip.compress(CLEAN[150:]),
    "byte-order mark": b"\xef\xbb\xbf" + CLEAN,
    "blank lines": b"\n" + CLEAN.replace(b"\n", b"\n \n"),
    "comments": b"# mine\n" + CLEAN.replace(b"\n", b"\n# build 7, \xff\n"),
    "no last line end": CLEAN[:-1],
    "last line cut short": CLEAN + b"9,412,37,90",
    "last stamp cut short": CLEAN + ROWS[1][:-3],
    "padded by a spreadsheet": CLEAN.replace(b",2,0\n", b",2,0,,,,,,,\n").replace(b"0" * 15, b""),
    "semicolons": HEADER + BODY.replace(b",", b";"),
    "quotes and spaces": b"".join(b'"' + line.replace(b",", b'", "') + b'"\n'
                                  for line in CLEAN.splitlines()),
    "a title, and Excel's separator line": b"sep=;\nSlow frames, Tuesday\n" + CLEAN,
    "whole numbers with a point": CLEAN.replace(b",412,", b",412.0,").replace(b",1\n", b",1.0\n"),
    "upper-case hashes": CLEAN.replace(b"9f3c11d2a07be401", b"9F3C11D2A07BE401"),
}
REFUSED = {
    b"": "is empty",
    b"hello\n": "is not a trace",
    b"STWT\1\0\0\0": "Strata fork",
    WINDOW_HEADER[:12] + struct.pack("<I", 200): "record size is 200",
    WINDOW_HEADER.replace(b"WT1", b"WT2"): "magic is not STRATA_WT1",
    WINDOW_HEADER[:14]: "inside its header",
    ctx.CTX_HEADER: "is a .ctx file",
    EXAMPLE.encode("utf-16"): "iconv",
    CLEAN.replace(b"-v1", b"-v2"): "other than v1",
    gzip.compress(CLEAN)[:-8] + bytes(8): "gzip data is damaged",
    CLEAN.replace(b"9012000", b"90x2000"): 'line 3: b is "90x2000"',
    CLEAN.replace(b"9012000", b"18446744073709551616"): "line 3: b is",
    CLEAN.replace(b"9012000", b"-5"): "line 3: b is",
    CLEAN.replace(b"9012000", b"90\x0012000"): "line 3: b has a NUL byte",
    CLEAN.replace(b"61250", b"61.000"): 'line 2: duration_us is "61.000"',
    BODY + CLEAN: "begins with neither",
    CLEAN.replace(b"51aa0c9e33f1d7b2", b"5.1E+15"): 'line 4: shader_hash is "5.1E+15": a spread',
    CLEAN.replace(b",9020000,1", b""): "line 4: the row ends before c",
    CLEAN.replace(b",2,0\n", b",2,0,7\n"): "line 2: the row goes on",
    HEADER + ROWS[1]: "line 2: an event comes before the first frame row",
    CLEAN + b"1" * 70000: "line 5: the line is over the limit of 65536",
    gzip.compress(CLEAN + b"5,0,0,0,0,0,0,0,0,0,0,0\n" * 2 ** 20): "limit of 1048576 events",
}


def figures(summary):
    return {key: value for key, value in summary.items() if key not in ("file", "notes")}


def write_to(writer, trace, out, **options):
    return wtrace(*writer[:-1], trace, writer[-1], out, **options)


@pytest.mark.parametrize("name", SAVED)
def test_rows_as_people_save_them_give_the_clean_figures_and_keep_their_ctx(tmp_path, name):
    path = tmp_path / "run.txt"
    path.write_bytes(CLEAN)
    clean = result(write_context(path, lost=4))
    path.write_bytes(SAVED[name])
    saved = result(path)
    assert figures(saved) == figures(clean) and saved["lost"] == 4
    assert bool(saved["notes"]) == ("cut short" in name)


@pytest.mark.parametrize("data", REFUSED, ids=REFUSED.values())
def test_a_bad_file_is_refused_with_its_name_and_the_cause(tmp_path, data):
    path = tmp_path / "odd.bin"
    path.write_bytes(data)
    done = wtrace(path, status=1)
    assert str(path) in done.stderr and REFUSED[data] in done.stderr
    assert done.stdout == "" and done.stderr.count("\n") == 1


def test_a_folder_and_a_missing_file_are_named(tmp_path):
    assert f"{tmp_path}: Is a directory" in wtrace(tmp_path, status=1).stderr
    assert "gone: No such file" in wtrace(tmp_path / "gone", status=1).stderr


@pytest.mark.parametrize("header, line", [(WINDOW_HEADER, "0 windows, 0 requests"),
                                          (ROWS_HEADER.encode(), "0 slow frames")])
def test_a_header_alone_is_an_empty_trace_to_every_command(tmp_path, header, line):
    path = tmp_path / "run"
    path.write_bytes(header)
    assert wtrace(path).stdout.startswith(line)
    assert "holds no" in result("why", path)["verdict"]
    assert result("diff", path, path)["measurable"] is None
    for writer in WRITERS:
        assert write_to(writer, path, "-").stdout


def test_a_partial_last_record_is_left_out_with_a_note(tmp_path):
    data = write_windows(tmp_path / "run", [window(2), window(4), window(9)]).read_bytes()
    done = wtrace("-", input=gzip.compress(data[:-16]), text=False)
    assert done.stdout.startswith(b"2 windows, 1 requests\nms/window: total 3.00")
    assert b"partial last record of 200 bytes" in done.stderr


def test_gzip_that_is_cut_short_gives_what_it_has():
    done = wtrace("-", "--json", input=gzip.compress(CLEAN)[:-8], text=False)
    summary = strict_json(done.stdout)
    assert summary["retained"] == 2 and "gzip stream is cut short" in summary["notes"][0]


def test_a_frame_that_lacks_events_is_noted():
    assert "the first at line 2" in wtrace("-", input=EXAMPLE.replace(",2,0", ",3,0")).stderr


def test_a_compressed_trace_finds_the_ctx_of_its_old_name(tmp_path):
    path = write_context(write_windows(tmp_path / "run.bin", [window(1)]), lost=2)
    (tmp_path / "run.bin.gz").write_bytes(gzip.compress(path.read_bytes()))
    assert result(tmp_path / "run.bin.gz")["lost"] == 2


@pytest.mark.parametrize("other", [rich_windows, rich_frames])
def test_the_ctx_of_another_capture_is_left_out(tmp_path, other):
    path = write_windows(tmp_path / "run", [window(1)])
    shutil.copy(f"{other().write(tmp_path / 'other')}.ctx", f"{path}.ctx")
    why = result("why", path)
    assert why["lost"] is None and why["threads"] == []
    assert "from another capture" in why["notes"][0]


def test_a_ctx_may_have_new_kinds_new_fields_short_structs_and_a_cut_end(tmp_path):
    path = write_windows(tmp_path / "run", [window(1)])
    longer = ctx.pack(ctx.Counts(lost=6))[4:] + b"future"
    ctx.write_ctx(f"{path}.ctx", [
        *ctx_start(path), struct.pack("<HH", 999, 3) + b"new",
        ctx.pack(ctx.Span(ctx.SPAN_WINDOW, ctx.IN_TRACE, 1, 0, 5, 1000005), 32),
        struct.pack("<HH", ctx.Counts.KIND, len(longer)) + longer,
        ctx.pack(ctx.Counts(lost=7))[:-1]])
    why = result("why", path)
    assert (why["lost"], why["wall_ms"], why["kernel"], why["notes"]) == (6, 1, False, [])


@pytest.mark.parametrize("writer", WRITERS)
def test_an_output_never_replaces_an_input(tmp_path, writer):
    path = rich_windows().write(tmp_path / "run")
    (tmp_path / "link").symlink_to(path)
    before = {each: each.read_bytes() for each in tmp_path.iterdir()}
    for out in before:
        assert "it is an input" in write_to(writer, path, out, status=1).stderr
    assert "it is an input" in write_to(writer, "-", path, stdin=path.open(), status=1).stderr
    assert {each: each.read_bytes() for each in tmp_path.iterdir()} == before


@pytest.mark.parametrize("writer", WRITERS)
def test_a_failure_is_an_error_and_leaves_the_earlier_output(tmp_path, writer):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    out = tmp_path / "out"
    out.write_text("earlier")
    done = write_to(writer, "-", out, input=EXAMPLE, status=1, preexec_fn=limit_file_size)
    assert f"cannot write {out}: File too large" in done.stderr
    assert "line 5" in write_to(writer, "-", out, input=EXAMPLE + "oops\n", status=1).stderr
    assert list(tmp_path.iterdir()) == [out] and out.read_text() == "earlier"


def test_standard_output_that_cannot_be_written_is_an_error():
    done = wtrace("-", input=EXAMPLE, status=1, preexec_fn=lambda: os.close(1))
    assert "cannot write to standard output" in done.stderr


@pytest.mark.parametrize("capture", [rich_windows, rich_frames])
def test_names_from_the_target_stay_text(tmp_path, capture):
    name = '\x1b[2J"{x}\udcff\\%s'
    shown = '\\x1b[2J"{x}\\xff\\%s'
    path = capture(name).write(tmp_path / "run\x1b", comm=name)
    for command in ([path], ["why", path], ["diff", path, path], ["timeline", path, "-o", "-"]):
        assert "\x1b" not in wtrace(*command, errors="strict").stdout
    assert f"a neighbour had it: {shown}, pid 7" in wtrace("why", path).stdout
    assert result("why", path)["threads"][0]["name"] == shown
    assert strict_json(wtrace("timeline", path, "-o", "-").stdout)["traceEvents"][0]["args"][
        "name"] == shown


@pytest.mark.parametrize("command", [[], ["why"], ["diff"], ["timeline"], ["report"]])
def test_every_command_has_help_and_a_version(command):
    assert wtrace(*command, "--help").stdout.startswith(" ".join(["Usage: wtrace", *command]))
    assert wtrace(*command, "--version").stdout.startswith("wtrace 0.")


@pytest.mark.parametrize("words", [
    "", "a b", "why", "diff a", "diff - -", "timeline a", "a --csv b --json", "why a --csv b",
    "diff a b --fail-above 5,5", "diff a b --fail-above nan", "report a b c -o d"])
def test_wrong_usage_exits_with_2(words):
    assert "--help" in wtrace(*words.split(), status=2).stderr
