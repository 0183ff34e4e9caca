"""The console in Chromium, on a real stack: a long run, the inbox's delay, a large case, and axe."""

import tempfile
import time
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from statistics import median, quantiles

from agentguard.client.people import People
from tests.conftest import Stack
from tests.console.asking import asking_on
from tests.console.chromium import chromium, serious_findings, watched_context
from tests.console.recorded_runs import break_the_check, calls, imported
from tests.console.sealed_folders import OFFICIAL
from tests.console.support import running_console
from tests.console.worked_cases import migration
from tests.eventually import eventually
from tests.hook.support import Agent, Guard

SHORT, LONG, TURNS, REQUESTS, FRAMES = 100, 10_000, 3, 20, 300
MODES = ["overview", "run", "review", "evidence"]
MODES += [f"plan&view={view}" for view in ("flow", "planes", "layers", "sequence")]
ROWS_DRAWN = (
    "document.querySelector('[role=option]') && !document.querySelector('[role=option][aria-busy=true]')"
)
SELECTION_DRAWN = f"{ROWS_DRAWN} && document.querySelector('[role=option][aria-selected=true]')"
RUNS_LISTED = "document.querySelector('table[aria-label=Runs] a')"
FILTERS_COUNTED = "document.querySelector('fieldset button span')"
SETTLED = "document.querySelector('main h1') && !document.querySelector('[role=status][aria-label=Loading]')"
UNTIL = """async () => {
    const holds = () => CONDITION, deadline = performance.now() + 60_000;
    while (!holds()) {
        if (performance.now() > deadline)
            throw Error(`${location.hash} never came to ${holds}. It shows: ${document.body.innerText}`);
        await new Promise(requestAnimationFrame);
    }
    return performance.now();
}"""
SCROLL = """async ([frames, pixels]) => {
    const list = document.querySelector('[role=listbox]'), times = [];
    for (let last = await new Promise(requestAnimationFrame); times.length < frames; ) {
        list.scrollTop += pixels;
        const now = await new Promise(requestAnimationFrame);
        times.push(now - last);
        last = now;
    }
    return [times, list.querySelectorAll('[role=option]').length];
}"""
CARDS = """(cards) => cards.map((card) => {
    const box = card.getBoundingClientRect();
    const letters = parseFloat(getComputedStyle(card).fontSize) * box.height / card.offsetHeight;
    return {...box.toJSON(), letters};
})"""


class Tab:
    def __init__(self, page, console):
        self.page, self._address = page, console.address
        page.set_default_timeout(180_000)
        page.goto(console.url)
        self.until(SETTLED)

    def until(self, condition):
        """The page's own clock, in milliseconds, at the first frame in which it holds."""
        return self.page.evaluate(UNTIL.replace("CONDITION", condition))

    def load(self, route, condition=SETTLED):
        """As from a link, with nothing in memory."""
        self.page.goto("about:blank")
        self.page.goto(f"{self._address}/#{route}", wait_until="commit")
        return self.until(condition)

    def click_through(self, route, condition):
        """As from another page: the script has loaded already, so the time is the run's alone."""
        self.page.evaluate("location.hash = '/runs'")
        self.until(RUNS_LISTED)
        began = self.page.evaluate("(route) => { location.hash = route; return performance.now(); }", route)
        return began, self.until(condition) - began


def wait_for_the_worker(stack):
    with People(stack.home) as people:
        eventually(lambda: not people.status().open_jobs, 600)


def opening(tab, stack):
    """Each time is of a run that was never opened before, so no cache helps."""
    ways = ("at its start", "at a late event")
    runs = {
        (turn, way, size): imported(stack, calls((size - 1) // 3, goal=f"Count to {size} {way}, turn {turn}"))
        for turn, way, size in product(range(TURNS), ways, (SHORT, LONG))
    }
    wait_for_the_worker(stack)
    times = {}
    for (_, way, size), run in runs.items():
        late = f"?event=call-{size * 3 // 10}" if way == ways[1] else ""
        began, taken = tab.click_through(f"/runs/{run}{late}", SELECTION_DRAWN if late else ROWS_DRAWN)
        times.setdefault((way, size), []).append(taken)
        times.setdefault(("until its filters are counted", size), []).append(
            tab.until(FILTERS_COUNTED) - began
        )
    print(f"Opening a run of {LONG:,} events, against one of {SHORT} (target for its rows: 3x)")
    for way in dict.fromkeys(way for way, _ in times):
        short, long = median(times[way, SHORT]), median(times[way, LONG])
        print(f"  {way:30} {long / short:4.1f}x  ({long:.0f} ms, {short:.0f} ms)")
    return runs[0, ways[0], LONG]


def scrolling(tab, run):
    tab.load(f"/runs/{run}", f"{ROWS_DRAWN} && {FILTERS_COUNTED}")
    print(f"{FRAMES} frames of that run")
    for name, pixels in (("at rest", 0), ("scrolled 2 rows a frame", 64)):
        times, rows = tab.page.evaluate(SCROLL, [FRAMES, pixels])
        slow = quantiles(times, n=20)[-1]
        print(f"  {name:30} median {median(times):.1f} ms, 95% {slow:.1f} ms, {rows} rows in the page")


def inbox(tab, asking):
    tab.load("/inbox")
    run, delays = asking.open(), []
    for number in range(REQUESTS):
        time.sleep(0.5 + number * 0.037)  # out of step with the gateway's own polling
        began = time.perf_counter()
        request = asking.held(run, command=f"echo held {number}")
        tab.until(f"document.querySelector('a[href*={request}]')")
        delays.append((time.perf_counter() - began) * 1000)
    print(f"From a call being sent to its request showing, of {REQUESTS} (target: 1,000 ms)")
    print(f"  median {median(delays):.0f} ms, slowest {max(delays):.0f} ms")
    return request


def overlap(one, other):
    across = min(one["right"], other["right"]) - max(one["left"], other["left"])
    return min(across, min(one["bottom"], other["bottom"]) - max(one["top"], other["top"])) > 1


def large_case(tab, case):
    print("A case of 1,001 nodes")
    for view in ("flow", "planes", "layers"):
        _, taken = tab.click_through(
            f"/cases/{case}?mode=plan&view={view}", "document.querySelector('figure [data-node]')"
        )
        tab.page.wait_for_timeout(500)  # the drawing takes its place
        cards = tab.page.locator("figure [data-node]").evaluate_all(CARDS)
        covered = sum(any(overlap(card, other) for other in cards if other is not card) for card in cards)
        letters = min(card["letters"] for card in cards)
        print(
            f"  {view:8} {taken:.0f} ms, {len(cards)} cards, {covered} overlap, letters of {letters:.1f} px"
        )


def accessibility(tab, routes):
    looks = (("light", 1440), ("dark", 1440), ("light", 375))
    found = []
    for route in routes:
        tab.load(route)
        for scheme, width in looks:
            tab.page.emulate_media(color_scheme=scheme)
            tab.page.set_viewport_size({"width": width, "height": 900})
            tab.page.wait_for_timeout(300)
            tab.until(SETTLED)
            found += [f"{route} ({scheme}, {width} px): {each}" for each in serious_findings(tab.page)]
    print(
        f"axe, on {len(routes)} pages, light, dark and at 375 px: {len(found)} serious or critical findings"
    )
    for each in found:
        print(f"  {each}")


def main():
    with ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(dir="/tmp")))
        stack = Stack(folder, "home")
        cleanup.callback(stack.cli, "down")
        guard = Guard(stack.up())
        console = cleanup.enter_context(running_console(stack, "--evaluations", OFFICIAL))
        context = cleanup.enter_context(watched_context(cleanup.enter_context(chromium())))
        tab, asking = Tab(context.new_page(), console), cleanup.enter_context(asking_on(stack))

        scrolling(tab, opening(tab, stack))
        request = inbox(tab, asking)
        large_case(tab, case := migration(stack))

        for name in ("talked", "recovered"):
            (folder / name).mkdir()
        run = break_the_check(guard, Agent(stack.env, folder / "talked"))
        plan = asking.waiting_plan(asking.agent(folder / "recovered"))
        [evaluation] = console.get("/evaluations")["items"]
        routes = ["/inbox", f"/inbox/{request}", f"/inbox/{plan.request_id}", f"/plans/{plan.id}"]
        routes += ["/runs", f"/runs/{run}", f"/runs/{run}?seq=6"]
        routes += [f"/runs/{plan.run_id}?tab={name}" for name in ("diagnosis", "files", "recovery")]
        routes += ["/cases", *(f"/cases/{case}?mode={mode}" for mode in MODES)]
        routes += [
            "/policies",
            "/policies?view=backtest",
            "/evaluations",
            f"/evaluations/{evaluation['id']}",
            "/training",
        ]
        accessibility(tab, routes)


if __name__ == "__main__":
    main()
