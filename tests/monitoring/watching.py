"""A tracer that watches a cgroup, and what it leaves and serves."""
import json
import re
import urllib.request

from support.process import wait_until
from support.tracing import PUPPET


def get(url):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    return direct.open(url, timeout=60).read().decode()


def address_of(tracer):
    return re.findall(r"metrics at http://(\S+)/metrics", tracer.said())[0]


def scrape(tracer):
    return get(f"http://{address_of(tracer)}/metrics")


def total(tracer, name, labels=""):
    lines = re.findall(rf"^{name}(\{{.*\}})? (\S+)$", scrape(tracer), re.M)
    return sum(float(value) for own, value in lines if labels in own)


class Watch:
    def __init__(self, trace, group, work, *options, **more):
        self.group, self.folder, self.printed = group, work / "incidents", work / "printed"
        with open(self.printed, "w") as printed:
            self.tracer = trace("--cgroup", group.folder, "-o", self.folder, "--metrics",
                                "127.0.0.1:0", *options, stdout=printed, **more)

    def adopt(self, puppet, program=PUPPET):
        """Starts a puppet in the cgroup, and waits until it is traced."""
        target = puppet(*self.group.wrapper(), program)
        wait_until(lambda: target.semaphores() >= 5, "the attach")
        return target

    def lines(self, count=0):
        wait_until(lambda: self.printed.read_text().count("\n") >= count, f"{count} lines")
        return self.printed.read_text().splitlines()

    def events(self, kind):
        whole = self.printed.read_text().split("\n")[:-1]
        return [event for event in map(json.loads, whole) if event["event"] == kind]

    def excerpts(self):
        return sorted(path for path in self.folder.iterdir() if path.suffix in (".bin", ".csv"))
