import html
import json
import random
import re

import pytest
import records
from browser import Browser
from sandbox import DATA

REAL = DATA / "records"
ODD_NAME = (
    "</svg></title><script>document.title='ran'</script><img src=x.png>'\"&amp; 節点" + "w" * 150
)

# The texts of a chart that overlap another or leave the picture, as the browser has set them.
CLASHES = """[...document.querySelectorAll('.chart')].flatMap(chart => {
  const edge = chart.getBoundingClientRect();
  const texts = [...chart.querySelectorAll('text')].map(t => [t, t.getBoundingClientRect()]);
  const meet = (a, b) =>
    a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  return texts.filter(([text, box]) => box.left < edge.left - 1 || box.right > edge.right + 1
      || box.top < edge.top - 1 || box.bottom > edge.bottom + 1
      || texts.some(([other, its]) => other != text && meet(box, its)))
    .map(([text]) => text.textContent);
})"""


def texts(page, tag):
    return [html.unescape(text) for text in re.findall(f"<{tag}\\b[^>]*>([^<]*)</{tag}>", page)]


def page_of(node, *arguments, status=0):
    return node.run(*arguments, "--format", "html", status=status).out


def test_a_run_gives_the_answer_then_bars_counts_and_spread_with_the_tables_figures(node):
    sweep = [records.series(noise=0, gpus=n, times={"context": n}) for n in (1, 2, 4)]
    page = page_of(node, "show", records.save(node, "run.json", *sweep, notes=["Mind this."]))
    answer = (
        "A process takes 338 ms (CUDA, 1 GPU) to 698 ms (CUDA, 4 GPUs) from start to exit. "
        "The slowest spends 581 ms in Setup."
    )
    assert texts(page, "h1") == [answer]
    assert texts(page, "figcaption") == [
        "Median time of each step",
        "Time against GPU count: CUDA",
        "Spread of the samples: CUDA, 1 GPU",
        "Spread of the samples: CUDA, 4 GPUs",
    ]
    assert {"context 480 ms", "Total 698 ms", "Total 338 ms"} <= set(texts(page, "text"))
    widths = re.findall(r"<title>context [^<]*</title><rect [^>]*width='([\d.]+)'", page)
    assert [round(float(width) / float(widths[0]), 1) for width in widths] == [1, 2, 4]
    assert "Mind this." in texts(page, "li")


def test_a_table_without_totals_is_still_ranked_beside_a_record(node):
    page = page_of(node, "show", DATA / "ufo-one-gpu.tsv", REAL / "pocl.json")
    assert "is not ranked, because its work differs" in texts(page, "h1")[0]
    assert "ufosrv1 takes 5 times as long in Setup" in " ".join(
        texts(page, "h1") + texts(page, "p")
    )
    assert "Cleanup 3.60 s" in texts(page, "text")


def test_a_failure_is_the_answer_and_the_drivers_words_are_on_the_page(node):
    node.cuda("on cuInit print <b>sorry\non cuDevicePrimaryCtxRetain crash")
    page = page_of(node, "--runs", 1, status=3)
    assert re.fullmatch(r"Not all was measured\. CUDA, 1 GPU: .*context.*", texts(page, "h1")[0])
    assert "<b>sorry" in texts(page, "pre")[0]
    assert "<figure>" not in page


def test_a_history_starts_with_the_change_for_the_worse(node):
    for seed, (driver, factor) in enumerate([("550.1", 1), ("560.1", 3), ("570.1", 1)]):
        series = records.series(seed, driver=driver, times={"context": factor})
        records.save(node, f"all/{driver}.json", series)
    (answer,) = texts(page_of(node, "show", "all", "--by", "driver"), "h1")
    assert re.match(r"At driver 560\.1, context takes (2\.9|3\.[01]) times as long", answer)


def test_a_trace_starts_with_the_time_to_the_first_kernel(node):
    page = page_of(node, "show", REAL / "pocl-trace-clpeak.json")
    answer = "clpeak took 50.4 ms to its first kernel, 48.4 ms of it in the driver."
    assert texts(page, "h1") == [answer]
    assert "257 ms of 1.23 s" in texts(page, "text")


@pytest.mark.parametrize("command", ["list", "ab --b X=1 --runs 2", "doctor --budget 1s"])
def test_each_measuring_command_prints_one_whole_page(node, command):
    node.cuda()
    page = page_of(node, *command.split(), status="any")
    assert page.startswith("<!DOCTYPE html>") and page.endswith("</html>\n")
    assert len(texts(page, "h1")) == 1


def odd_records(node):
    for name, factor in (("old", 1), ("new", 3)):
        keys = {"platform": ODD_NAME, "driver": ODD_NAME, "model": ODD_NAME}
        sweep = [records.series(gpus=n, times={"context": factor * n}, **keys) for n in (1, 2)]
        records.save(node, f"{name}.json", *sweep, name=ODD_NAME, label=ODD_NAME, notes=[ODD_NAME])
    return {"odd run": ["show", "old.json"], "odd diff": ["diff", "old.json", "new.json"]}


def large_fleet(node, name, nodes, slow_every):
    chance = random.Random(name)
    with open(node.directory / name, "w") as file:
        for number in range(1, nodes + 1):
            drift = chance.lognormvariate(0, 0.04) * (
                1 if number % slow_every else 2 + number / nodes
            )
            about = {"name": ODD_NAME if number == nodes else f"gpu{number:05}"}
            series = records.series(number, count=3, drift=drift)
            print(json.dumps({"format": "gpulife/1", "node": about, "series": [series]}), file=file)
    return name


@pytest.mark.sanitize("none")
def test_pages_stand_alone_and_are_legible_in_a_browser(node):
    node.cuda("on kernel sleep 0.002\non kernel sleep 0.02 during=1-2")
    commands = {
        "run": ["show", REAL / "pocl-four-devices.json", "--steps"],
        "diff": ["diff", REAL / "pocl-3.1", REAL / "pocl-7.1"],
        "doctor": ["show", REAL / "pocl-doctor-cache-disabled.json"],
        "trace": ["show", REAL / "pocl-trace-clpeak.json"],
        "jitter": ["probe", "jitter", "--duration", "3s"],
        "odd fleet": ["show", large_fleet(node, "fleet.json", 10_000, 100)],
    } | odd_records(node)
    for name, command in commands.items():
        page = page_of(node, *command, status="any")
        assert "<script" not in page and "<img" not in page and len(page) < 200_000
        (node.directory / f"{name}.html").write_text(page)
    with Browser(node.directory / "profile") as browser:
        for name in commands:
            browser.open(node.directory / f"{name}.html")
            assert len(browser.events_named("Network.requestWillBeSent")) == 1, name
            assert browser.events_named("Log.entryAdded") == [], name
            assert browser.evaluate("document.body.firstElementChild.tagName") == "H1", name
            assert browser.evaluate("document.querySelectorAll('.chart').length") > 0, name
            assert browser.evaluate(CLASHES) == [], name
            assert (ODD_NAME in browser.evaluate("document.body.innerText")) == ("odd" in name)

        browser.open(node.directory / "odd fleet.html")
        named = browser.evaluate("[...document.querySelectorAll('.name')].map(n => n.textContent)")
        assert len(named) >= 10 and all(name.endswith(("00", "w")) for name in named)

        browser.open(node.directory / "odd run.html", width=400, theme="dark")
        assert browser.evaluate("document.documentElement.scrollWidth") <= 400
        paper = browser.evaluate("getComputedStyle(document.body).backgroundColor")
        assert max(map(int, re.findall(r"\d+", paper))) < 50
