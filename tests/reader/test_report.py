"""`wtrace report` in a browser, on traces whose figures are known."""
import pytest
from selenium.webdriver.common.keys import Keys

from samples import (EXAMPLE, Sample, result, rich_frames, rich_windows, window, write_windows)
from support.process import wait_until
from support.traces import RECORD, ROWS_HEADER, WINDOW_HEADER

NOON_NS = 1772366400 * 10**9  # 2026-03-01 12:00:00 UTC


def test_the_charts_give_one_windows_figures_in_words_at_its_time_of_day(report, tmp_path):
    path = rich_windows("backup").write(tmp_path / "run.bin", start_unix_ns=NOON_NS)
    page = report(path)
    assert page.text(".verdict.bad .text") == result("why", path)["verdict"].replace("`", "")
    assert "File reads that follow the moves" in page.texts("h2")
    page.actions().move_to_element(page.chart("The length")).perform()
    assert page.reading("The length").startswith("17:30:01.060 · window 3 of request 0")
    assert page.texts("[aria-label^='The time by cause'] + .readout li")[:2] == \
        ["working on the CPU 13% · 10 ms", "waiting for a CPU 88% · 70 ms"]
    assert "file reads a window 5" in page.reading("Boundary moves")
    page.actions().click().perform()
    assert page.text("#span h2") == "Window 3 of request 0: 80 ms"
    assert page.texts("#span .stack li")[:2] == ["backup (libbackup)", "main (target)"]
    page.click("UTC")
    assert page.text("#range") == "2026-03-01 12:00:01.000 to 12:00:01.220 UTC"


def test_the_pointer_and_the_keys_pan_and_zoom(report, tmp_path):
    page = report(Sample().window(1000, on_cpu=10).write(tmp_path / "run"))

    def view_after(act):
        chart = page.open("#from=3000&to=5000").chart("The time by cause")
        act(chart, page.actions().move_to_element(chart))
        wait_until(lambda: page.fragment_with("to")["to"] != 5000, "another view")
        view = page.fragment_with("to")
        return view["from"], view["to"] - view["from"]

    assert view_after(lambda chart, _: chart.send_keys(Keys.SHIFT, Keys.RIGHT)) == (3500, 2000)
    start, length = view_after(lambda _, mouse: mouse.key_down(Keys.SHIFT).click_and_hold()
                               .move_by_offset(-250, 0).release().key_up(Keys.SHIFT).perform())
    assert start == pytest.approx(3500, abs=50) and length == pytest.approx(2000)
    assert view_after(lambda chart, _: page.ctrl_wheel(chart))[1] == pytest.approx(1600)
    page.chart("The length").send_keys(Keys.END, Keys.ENTER)
    assert page.focus().get_attribute("id") == "span" and page.text("#span h2").endswith(": 10 ms")


def test_frames_are_drawn_against_their_beat(report, tmp_path):
    on_time = {"on_cpu": 5, "sleep": 35 / 3, "declared": {"pacing": 11}}
    capture = Sample().frame(100, **on_time).frame(on_cpu=50).frame(100, **on_time)
    page = report(capture.write(tmp_path / "run"))
    page.chart("The length").send_keys("")
    reading = page.reading("The length")
    assert "frame 100" in reading and "the display's beat 16.7 ms" in reading
    assert reading.endswith("refreshes missed 2")


def test_a_run_without_outliers_shows_its_longest_windows(report, tmp_path):
    page = report(write_windows(tmp_path / "run", [window(20 + i % 7, win=i) for i in range(9)]))
    assert page.rows("Worst windows")[0][:4] == \
        ["window 6 of request 0", "00:00:00.135", "26", "running the model"]


def test_two_traces_show_their_comparison_and_then_each_run(report, tmp_path):
    a, b = (Sample().prompt(on_cpu=prompt_ms).window(50, on_cpu=ms).write(tmp_path / name)
            for name, prompt_ms, ms in (("a", 300, 9), ("b", 200, 6)))
    page = report(a, b)
    assert page.text(".verdict.good .text") == result("diff", a, b)["verdict"]
    assert page.texts(".figures b") == \
        ["9", "6", "-3 (-33%)", "-3 to -3", "300", "200", "-100 (-33%)"]
    page.click("B: b")
    page.fragment_with("run")
    assert page.text("h1") == "B: b" and "mean 6 ms" in page.reading("The length")


def test_frames_are_shown_with_and_without_ctx(report, tmp_path):
    (tmp_path / "rows").write_text(EXAMPLE)
    page = report(rich_frames().write(tmp_path / "run"), tmp_path / "rows")
    assert page.open("#run=0").rows("Worst frames")[0][0] == "frame 3"
    assert page.open("#run=1").rows("Worst frames")[0][0] == "frame 412"
    assert "9f3c11d2a07be401" in page.texts("code")


@pytest.mark.parametrize("header", [WINDOW_HEADER, ROWS_HEADER.encode()])
def test_an_empty_trace_makes_a_page(report, tmp_path, header):
    (tmp_path / "run").write_bytes(header)
    assert "holds no" in report(tmp_path / "run", tmp_path / "run").open("#run=1").text(".verdict")


def test_a_fragment_that_makes_no_sense_shows_the_whole_run(report, tmp_path):
    page = report(rich_windows().write(tmp_path / "run"))
    for fragment in ("#from=9&to=1&span=5&run=7&request=3&flame=-1", "#from=-1e300&to=1e300&utc=x"):
        assert page.open(fragment).reading("The length").startswith("In view: 12 windows")


@pytest.mark.parametrize("name", ["</script><hr>", "<!--<script>", "/* script */"])
def test_names_from_the_target_stay_text(report, tmp_path, name):
    page = report(rich_windows(name).write(tmp_path / "<hr>", comm=name))
    page.click("window 3 of request 0")
    assert page.find("hr") == [] and page.texts("h1") == ["<hr>"]
    assert f"a neighbour had it: {name}" in page.text(".verdict .text")
    assert name in page.text("#span")
    assert report(tmp_path).find("hr") == [] and name in page.text(".incident h2")


def test_a_million_windows_make_a_small_page_that_reaches_the_one_spike(report, tmp_path):
    path = tmp_path / "run"
    thousand = RECORD.pack(*window(10)) * 1000
    with path.open("wb") as out:
        out.writelines([WINDOW_HEADER, *[thousand] * 700, RECORD.pack(*window(345, win=77)),
                        RECORD.pack(*window(11, win=78)), *[thousand] * 300])
    page = report(path)
    path.unlink()
    assert page.path.stat().st_size < 5e6 and "Of 1,000,002 windows" in page.text("#thinned")
    page.chart("The length").send_keys("+" * 13, Keys.ARROW_RIGHT)
    assert page.reading("The length").startswith("01:56:40.345 · window 78 of request 0")
