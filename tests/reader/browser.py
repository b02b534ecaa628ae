"""A report in headless Chromium, which fails on a console error or a request."""
import json
import os
import shutil
from urllib.parse import parse_qsl, urlsplit

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

from samples import wtrace
from support.process import wait_until

FLAGS = ("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
         " --disable-component-update --disable-sync --window-size=1200,1600").split()
ZONE = "Asia/Kolkata"  # never the test machine's by accident: it is 5.5 hours from UTC

# WCAG's contrast of each text with the nearest background behind it.
LEAST_CONTRAST = """
const light = colour => colour.match(/[\\d.]+/g).slice(0, 3).map(n => n / 255)
  .map(c => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4)
  .reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);
const behind = e => getComputedStyle(e).backgroundColor === "rgba(0, 0, 0, 0)"
  ? behind(e.parentElement) : getComputedStyle(e).backgroundColor;
const ratio = (a, b) => Math.max(light(a) / light(b), light(b) / light(a));
const all = [...document.querySelectorAll("main *")].filter(e => e.checkVisibility());
return [
  Math.min(...all.filter(e => [...e.childNodes].some(n => n.nodeType === 3))
    .map(e => ratio(getComputedStyle(e).color, behind(e)))),
  Math.min(...all.filter(e => e.matches(".swatch"))
    .map(e => ratio(behind(e), behind(e.parentElement))))];
"""

# Boxes of the lanes and the flame graph are as wide as their time, and are spelled out beside them.
CUT_OFF = """
for (const each of document.querySelectorAll("details")) each.open = true;
return [...document.querySelectorAll("main *")]
  .filter(e => e.checkVisibility() && !e.closest(".strip, .flame, .plot, .legend i"))
  .filter(e => e.getBoundingClientRect().right > innerWidth || e.scrollWidth > e.clientWidth + 1)
  .map(e => e.outerHTML.slice(0, 200));
"""


class Page:
    def __init__(self, driver, path):
        self.driver, self.path = driver, path

    def open(self, fragment="", width=1200, theme="light"):
        command = self.driver.execute_cdp_cmd
        self.driver.get("about:blank")
        command("Emulation.setDeviceMetricsOverride",
                {"width": width, "height": 1600, "deviceScaleFactor": 1, "mobile": False})
        command("Emulation.setEmulatedMedia",
                {"features": [{"name": "prefers-color-scheme", "value": theme}]})
        self.driver.get(self.path.as_uri() + fragment)
        return self.check()

    def check(self):
        assert self.driver.get_log("browser") == []
        events = [json.loads(each["message"])["message"]
                  for each in self.driver.get_log("performance")]
        asked = [each["params"]["request"]["url"] for each in events
                 if each["method"] == "Network.requestWillBeSent"]
        assert [url for url in asked if not url.startswith(("data:", self.path.as_uri()))] == []
        shown = self.driver.execute_script(
            "return document.querySelector('main').outerHTML.replace(/data:[^)]*/g, '')")
        assert not any(word in shown for word in ("NaN", "undefined", "Infinity"))
        return self

    def find(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.driver.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector)

    def text(self, selector):
        return " ".join(self.texts(selector))

    def rows(self, title):
        """The cells of the table in a card."""
        return self.driver.execute_script("""
            const card = [...document.querySelectorAll("h2")]
              .find(e => e.textContent === arguments[0]);
            return [...card.parentElement.querySelectorAll("tbody tr")]
              .map(row => [...row.cells].map(cell => cell.textContent));""", title)

    def click(self, label):
        self.driver.find_element(By.XPATH, f"//*[self::button or self::a][.='{label}']").click()

    def chart(self, label):
        return self.find(f".plot[aria-label^='{label}']")[0]

    def reading(self, label):
        return self.text(f".plot[aria-label^='{label}'] + .readout")

    def actions(self):
        return webdriver.ActionChains(self.driver, duration=0)

    def press(self, *keys):
        self.actions().send_keys(*keys).perform()

    def ctrl_wheel(self, element):
        """One notch away from the user."""
        self.driver.execute_cdp_cmd("Input.dispatchMouseEvent", {
            "type": "mouseWheel", "modifiers": 2, "deltaX": 0, "deltaY": -50,
            "x": element.rect["x"] + 500, "y": element.rect["y"] + 20})

    def focus(self):
        return self.driver.switch_to.active_element

    def fragment_with(self, key):
        def now():
            return dict(parse_qsl(urlsplit(self.driver.current_url).fragment))
        wait_until(lambda: key in now(), f"{key} in the fragment")
        return {name: float(value) for name, value in now().items()}

    def least_contrast(self):
        """Of text, and of the charts' colours."""
        return self.driver.execute_script(LEAST_CONTRAST)

    def cut_off(self):
        return self.driver.execute_script(CUT_OFF)


@pytest.fixture(scope="module")
def browser():
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not chromium or not driver:
        pytest.skip("needs chromium and chromedriver on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(service=Service(driver), options=options) as started:
        started.execute_cdp_cmd("Emulation.setTimezoneOverride", {"timezoneId": ZONE})
        started.get("about:blank")
        started.get_log("performance")
        yield started


@pytest.fixture
def report(browser, tmp_path):
    """Opens the report of some traces, and checks it again when the test is over."""
    page = Page(browser, tmp_path / "report.html")

    def show(*arguments):
        wtrace("report", *arguments, "-o", page.path)
        return page.open()

    yield show
    page.check()
