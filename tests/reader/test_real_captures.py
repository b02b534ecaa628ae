"""The report in a browser and the timeline in Perfetto, on captures of real programs."""
import dataclasses
import os
import random
import re
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timezone

import pytest
from selenium.webdriver.common.keys import Keys

from perfetto import FLOWS, query
from planted.plants import FUNCTIONS, capture, draw
from servers.clients import Answer, Server, story
from support import ctx
from support.paths import ENGINE
from support.process import wait_until
from support.traces import RECORD, read_windows
from support.tracing import context, freeze, read_json, wait_for_windows


@pytest.fixture(scope="module")
def planted(root, tmp_path_factory):
    """Gives the plant of a kind, its capture and its `why`. Each is traced once."""
    folder, made = tmp_path_factory.mktemp("planted"), {}

    def make(kind, unit):
        if kind not in made:
            plant = dataclasses.replace(draw(kind, random.Random(kind), folder), unit=unit)
            made[kind] = plant, folder / kind, capture(plant, folder / kind)
        return made[kind]

    return make


def planted_stall(why):
    """The machine can add stalls of its own."""
    return next(slow for slow in why["slow"]
                if slow["culprits"] and slow["culprits"][0]["function"] in FUNCTIONS)


def stop_in_a_window(pid, out):
    """Stops the engine for 0.4 s, and again if that fell between windows. Returns the moment."""
    while True:
        freeze(pid)
        moment = time.time()
        time.sleep(0.4)
        os.kill(pid, signal.SIGCONT)
        wait_for_windows(out, out.stat().st_size // RECORD.size + 12000)
        if any(each.total > 400 and not each.flags & 2 for each in read_windows(out)):
            return moment


@pytest.fixture
def engine(spawn, models):
    return spawn(ENGINE, "--model", models / "stories260k-f32.gguf", "--prompt", "Once", "-n", 100,
                 "--repeat", 0, "--threads", 1, stdout=subprocess.DEVNULL,
                 stderr=subprocess.DEVNULL)


def test_a_drag_over_a_spike_reaches_its_window_and_the_url_keeps_it(engine, trace, out, report):
    tracer = trace("--pid", engine.pid, "--wait", "-o", out)
    wait_for_windows(out, 12000)
    moment = stop_in_a_window(engine.pid, out)
    tracer.stop()
    engine.kill()
    why = read_json("why", out)
    page = report(out)
    assert "are here one by one" in page.text("#thinned")
    count = int(re.search(r"[\d,]+", page.reading("The length"))[0].replace(",", ""))
    assert count == why["count"]

    chart = page.chart("The length")
    chart.send_keys("")
    assert why["slow"][0]["name"] in page.reading("The length")
    marker = page.find("[aria-label^='The length'] .marker")[0]
    width = marker.size["width"] // 2
    page.actions().move_to_element(marker).move_by_offset(-width - 5, 0).click_and_hold() \
        .move_by_offset(width, 0).move_by_offset(width + 10, 0).release().perform()
    view = page.fragment_with("to")
    assert why["slow"][0]["ms"] < view["to"] - view["from"] < 1.3 * why["slow"][0]["ms"]
    assert len({page.text(f"[aria-label^='{label}'] .dygraph-axis-label-x")
                for label in ("Requests", "The length", "The time by cause")}) == 1
    page.actions().move_to_element(chart).click().perform()
    page.click("UTC")
    page.fragment_with("utc")
    shown = page.text("#range, #span")
    assert page.open("#" + page.driver.current_url.split("#")[1]).text("#range, #span") == shown
    began = datetime.fromisoformat(page.text("#span header + p")[:23]).replace(tzinfo=timezone.utc)
    assert began.timestamp() == pytest.approx(moment, abs=0.1)
    assert "had sent the signal" in page.text("#span .lanes")


def test_the_keyboard_alone_reaches_the_chain_its_stack_and_the_function_that_grew(planted, report):
    plant, out, why = planted("chain", "frames")
    page = report(out)

    def tab_to(words):
        for _ in range(80):
            page.press(Keys.TAB)
            if words in (page.focus().get_attribute("aria-label") or page.focus().text):
                return
        pytest.fail(f"Tab does not reach {words}")

    tab_to("The length of each frame")
    first = page.reading("The length")
    page.press(Keys.ARROW_LEFT)
    assert " · " in first and page.reading("The length") != first
    tab_to("The time by zone")
    assert 'the "rest"' in page.reading("The time by zone")
    tab_to(planted_stall(why)["name"])
    page.press(Keys.ENTER)
    lanes = page.texts("#span .lane code:first-of-type")
    assert lanes[0] == "planted_frames" and lanes.index("relay") < lanes.index(plant.name)
    tab_to("relay")
    page.press(Keys.ENTER)
    assert any(re.match(rf"{FUNCTIONS[plant.function]} .* at plant.c:\d+", frame)
               for frame in page.texts("#span [open] .stack li"))

    assert page.text("#grown").startswith(f"What grew: {FUNCTIONS[plant.function]} (plant.c:")
    tab_to("▲ all")
    page.press(Keys.ARROW_DOWN, Keys.ARROW_DOWN, Keys.ENTER)
    page.fragment_with("flame")
    assert page.focus().text.startswith(f"▲ thread {plant.name.rstrip('3')}")
    page.click(next(text for text in page.texts("button") if text.startswith("Ordinary frames")))
    assert "ordinary_work" in page.texts(".flame button")


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_all_can_be_read_on_a_phone(planted, report, theme):
    _, out, why = planted("pipe", "windows")
    page = report(out).open(width=360, theme=theme)
    page.click(planted_stall(why)["name"])
    assert "(write on a pipe)" in page.text("#span .lanes .legend") and page.cut_off() == []
    of_text, of_colours = page.least_contrast()
    assert of_text >= 4.5 and of_colours >= 3
    assert not re.search("on_cpu|run_queue", page.text(".legend"))


def test_a_comparison_names_the_culprit_and_the_function(planted, report):
    plant, slower, _ = planted("drift", "windows")
    page = report(planted("plain", "windows")[1], slower)
    function = FUNCTIONS[plant.function]
    assert function in page.texts(".culprits summary")[0] and function in page.text("#grown")
    assert page.rows("By function")[0][0] == "burn"
    assert page.open(width=360).cut_off() == []


def test_a_folder_of_excerpts_lists_each_and_opens_it(puppet, trace, planted, report):
    _, out, _ = planted("pipe", "windows")
    target = puppet()
    tracer = trace("--pid", target.pid, "-o", out.with_name("run.bin"), "--flight",
                   "--threshold", "100ms", "--after", 60)
    target.do("loop request" + " begin spin=2000 end" * 50 + " begin nap=300000 end finish")
    tracer.stop()
    page = report(out.parent)
    assert {"pipe", "run.flight-1.bin"} <= set(page.texts(".incident a"))
    page.click("puppet (1)")
    assert page.text(".incident > p") == \
        read_json("why", out.with_name("run.flight-1.bin"))["verdict"].replace("`", "")
    page.click("run.flight-1.bin")
    page.fragment_with("run")
    page.click("window 50 of request 0")
    assert "Critical path, in order of time" in page.texts("#span h3")


def test_requests_show_who_waited_behind_whom(llama, spawn, model, trace, out, report):
    server = Server(spawn, llama, model, "-np", 2, "-c", 2048)
    tracer = trace("--pid", server.pid, "-o", out)
    stream, long = Answer(), Answer()
    with ThreadPoolExecutor(2) as pool:
        pool.submit(server.complete, story(3, 0), 90, stream)
        wait_until(lambda: len(stream.arrivals) > 10, "the stream")
        pool.submit(server.complete, [1] + [300 + n * n % 97 for n in range(149)], 30, long)
        wait_until(lambda: long.arrivals, "the long prompt's first token")
        server.complete(story(5, 1), 3)
    tracer.stop()
    page = report(out)
    waits = {row[0]: row[-1] for row in page.rows("Requests that waited longest")}
    assert waits == {"request 0": "froze behind the prompt of request 1", "request 1": "–",
                     "request 2": "queued behind request 1"}
    page.chart("Requests").send_keys(Keys.END)
    queue_ms = read_json("requests", out)["requests"][2]["queue_ms"]
    shown = re.search(r"in the queue ([\d,.]+) ms", page.reading("Requests"))[1]
    assert float(shown.replace(",", "")) == pytest.approx(queue_ms, rel=0.01)

    flows, stages = query(out, """
        select (select name from slice where id = a.parent_id), a.name,
               (select name from ancestor_slice(b.id) where depth = 0), b.name
        from flow join placed a on a.id = slice_out join placed b on b.id = slice_in
        where a.process = 'requests'""", """
        select stage.name from slice whole join slice stage on stage.parent_id = whole.id
        where whole.name = 'request 2' order by stage.ts""")
    assert sorted(flows) == [("request 1", "decoding", "request 2", "prompt"),
                             ("request 1", "prompt", "request 0", "behind a prompt")]
    assert stages == [("queue",), ("prompt",), ("decoding",)]


def test_perfetto_has_an_arrow_for_each_hop_of_a_chain_and_nests_the_zones(planted):
    plant, out, why = planted("chain", "frames")
    flows, zones = query(out, FLOWS, "select depth, count(*) from slice where name like '%rest%'")
    hops = [(flow[1].split(" (")[0], flow[4].split(" (")[0]) for flow in flows]
    stalls = sum(first["thread"] == plant.name
                 for slow in why["slow"] for first in slow["culprits"][:1])
    assert hops.count((plant.name, "relay")) >= stalls > 1
    assert hops.count(("relay", "planted_frames")) >= stalls
    assert zones == [(1, why["count"])]


def test_perfetto_has_the_other_process_and_the_moment_of_its_wake_up(planted):
    plant, out, why = planted("pipe", "windows")
    flows, sleeps = query(out, FLOWS, f"""
        select extract_arg(arg_set_id, 'args.where') from placed
        where name = 'sleep' and process like '%{plant.name}%' and dur > 1e7""")
    pid = planted_stall(why)["culprits"][0]["pid"]
    woken_ns = [flow[-1] for flow in flows if flow[0] == f"critical path: {plant.name} ({pid})"]
    ends = [(each.end_ns - each.run_queue_ns) for each in context(out, ctx.OffCpu)
            if each.end_ns - each.start_ns > 0.9e6 * plant.size_ms]
    assert len(ends) > 1 and all(min(abs(end - ns) for ns in woken_ns) < 2000 for end in ends)
    assert sleeps and all(where for where, in sleeps)
