"""`wtrace report`, in headless Chromium."""
import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

from samples import (EXAMPLE, result, rich_frames, rich_windows, window, write_windows, wtrace)
from support.traces import RECORD, ROWS_HEADER, WINDOW_HEADER

FLAGS = ("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
         " --disable-component-update --disable-sync --window-size=1200,1600").split()


@pytest.fixture(scope="module")
def browser():
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not chromium or not driver:
        pytest.skip("needs chromium and chromedriver on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(service=Service(driver), options=options) as started:
        yield started


@pytest.fixture
def report(browser, tmp_path):
    """Opens the report of some traces, and gives a function that finds its elements."""
    def show(*traces):
        page = tmp_path / "report.html"
        wtrace("report", *traces, "-o", page)
        browser.get(page.as_uri())
        assert browser.get_log("browser") == []  # a request would break the page's own policy
        shown = browser.execute_script("return document.querySelector('main').outerHTML")
        assert not any(word in shown for word in ("NaN", "undefined", "Infinity"))
        return lambda selector: browser.find_elements(By.CSS_SELECTOR, selector)
    return show


def texts(elements):
    return [element.get_attribute("textContent") for element in elements]


def test_the_page_has_the_verdict_and_the_charts_and_a_worst_case_opens(report, browser, tmp_path):
    path = rich_windows("backup").write(tmp_path / "run.bin")
    find = report(path)
    assert texts(find(".verdict.bad .text")) == [result("why", path)["verdict"].replace("`", "")]
    assert {"Time per window, by phase", "Time per window, by cause", "Distribution",
            "File reads that follow the moves"} <= set(texts(find("h2")))
    summary, = find("summary")
    stack, = find("details pre")
    assert "window 3 of request 0" in summary.text
    assert not browser.execute_script("return arguments[0].checkVisibility()", stack)
    summary.click()
    assert stack.text == "backup (libbackup)\nmain (target)"
    webdriver.ActionChains(browser).move_to_element(find(".target")[3]).perform()
    assert find("#tip")[0].text.splitlines() == ["window 3: 80 ms", "on_cpu  10 ms",
                                                 "run_queue  70 ms"]


def test_a_run_without_outliers_shows_its_longest_windows(report, tmp_path):
    find = report(write_windows(tmp_path / "run", [window(20 + i % 7, win=i) for i in range(9)]))
    assert texts(find("summary > *"))[:4] == ["window 6 of request 0", "26 ms", "", "run"]


def test_two_traces_show_their_comparison_and_then_each_run(report, tmp_path):
    a, b = (write_windows(tmp_path / name, [window(ms)] * 50) for name, ms in (("a", 9), ("b", 6)))
    find = report(a, b)
    assert texts(find("h1")) == ["a → b", "A: a", "B: b"]
    assert texts(find(".verdict.good .text")) == ["B saves 3.00 ms a token: 100% in verify."]


def test_frames_are_shown_with_and_without_ctx(report, tmp_path):
    (tmp_path / "rows").write_text(EXAMPLE)
    find = report(rich_frames().write(tmp_path / "run"), tmp_path / "rows")
    assert texts(find("summary > :first-child")) == ["frame 3", "frame 412"]
    assert "9f3c11d2a07be401" in texts(find("code"))


@pytest.mark.parametrize("header", [WINDOW_HEADER, ROWS_HEADER.encode()])
def test_an_empty_trace_makes_a_page(report, tmp_path, header):
    (tmp_path / "run").write_bytes(header)
    assert "holds no" in texts(report(tmp_path / "run", tmp_path / "run")(".verdict .text"))[1]


@pytest.mark.parametrize("name", ["</script><hr>", "<!--<script>", "/* script */"])
def test_names_from_the_target_stay_text(report, tmp_path, name):
    find = report(rich_windows(name).write(tmp_path / "<hr>", comm=name))
    assert find("hr") == [] and texts(find("h1")) == ["<hr>"]
    assert f"a neighbour had it: {name}" in find(".verdict .text")[0].text


def test_a_million_windows_make_a_small_page_that_shows_the_one_spike(report, tmp_path):
    path = tmp_path / "run"
    thousand = RECORD.pack(*window(10)) * 1000
    with path.open("wb") as out:
        out.writelines([WINDOW_HEADER, *[thousand] * 700, RECORD.pack(*window(345, win=77)),
                        *[thousand] * 300])
    find = report(path)
    path.unlink()
    assert (tmp_path / "report.html").stat().st_size < 5e6
    assert texts(find("svg text.over")) == ["345 ms"]
    assert texts(find("summary > :first-child")) == ["window 77 of request 0"]
