"""The manual's figures are those of benchmarks/results/, and the harness makes tables rightly.

Nothing is timed here.
"""

import os
import subprocess
import sys
from collections import Counter
from dataclasses import replace

import pytest

from helpers import ROOT

sys.path.append(str(ROOT / "benchmarks"))

from harness import measure, pages, results, tables

MEASURED = results.load()
RESULT = results.Result(
    date="2026-01-31",
    commit="abc1234",
    machine="Z80",
    cores=1,
    versions={"peer": "1.0"},
    rows=[
        {"System": "Ours", "F1": 91.234, "Words/s": 123_456.7, "Training, s": 0.1234},
        {"System": "Peer, exact", "F1": 90.0, "Words/s": 10_000.0, "Training, s": 12.34},
        {"System": "Peer, greedy", "Rules": 1200, "Words/s": 50_000.0},
    ],
    beside=["Words/s", "Peer"],
)
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="The benchmarks run on Linux.")


def command(*arguments):
    line = [sys.executable, ROOT / "benchmarks" / "run.py", *arguments]
    return subprocess.run(line, capture_output=True, text=True)


def marked_names():
    texts = (path.read_text("utf-8") for path in pages.paths())
    return [name for text in texts for mark in pages.BLOCK.findall(text) for name in mark.split()]


@pytest.mark.parametrize("page", pages.paths(), ids=lambda page: page.name)
def test_a_page_has_the_figures_of_the_results(page):
    text = page.read_text("utf-8")
    assert text.count("<!-- figures:") == len(pages.BLOCK.findall(text))
    assert text == pages.filled(text, MEASURED), "Run `python benchmarks/run.py --pages`."


def test_each_table_and_template_stands_once_and_no_result_is_left_over():
    listing = command("--list")
    assert listing.returncode == 0, listing.stderr
    declared = [line.split()[0] for line in listing.stdout.splitlines()]
    templates = [path.name.partition(".")[0] for path in pages.TEMPLATES.glob("*.md.jinja")]
    assert Counter(marked_names()) == Counter([*declared, *templates])
    assert set(MEASURED) <= set(declared)


def test_no_speed_is_carried_over():
    rows = (row for result in MEASURED.values() if result.carried_over for row in result.rows)
    assert [heading for row in rows for heading in row if heading.endswith("/s")] == []


@pytest.mark.parametrize(("name", "known"), [("tags", "tagging"), ("tagging.x", "tagging.crf")])
def test_an_unknown_name_is_refused_with_the_known_ones(name, known):
    result = command(name)
    assert result.returncode == 2
    assert known in result.stderr.partition("only")[2]


def test_a_table_has_every_heading_and_ratios_to_the_peers_fastest_row():
    assert pages.markdown({"task.one": RESULT}).splitlines()[:5] == [
        "| System | F1 | Rules | Words/s | Times as fast | Training, s |",
        "|---|--:|--:|--:|--:|--:|",
        "| Ours | 91.23 |  | 123,000 | 2.5 | 0.12 |",
        "| Peer, exact | 90.00 |  | 10,000 |  | 12.3 |",
        "| Peer, greedy |  | 1,200 | 50,000 |  |  |",
    ]


def test_a_ratio_of_times_is_to_the_peers_shortest():
    assert replace(RESULT, beside=["Training, s", "Peer"]).times_as_fast("Ours") == pytest.approx(
        100
    )


def test_joined_tables_say_which_rows_are_carried_over():
    old = replace(RESULT, commit="0ld0000", rows=[{"System": "Old", "F1": 1.0}], carried_over=True)
    text = pages.markdown({"task.one": RESULT, "task.two": old})
    assert "| Old † | 1.00 |" in text
    assert "| Ours |" in text
    assert "`task.one`: 2026-01-31, commit abc1234, Z80 (1 core), peer 1.0." in text
    assert "† `task.two`: measured at commit 0ld0000" in text


def test_filling_a_page_replaces_only_its_marked_blocks():
    page = "Before\n<!-- figures: task.one -->\n| stale |\n<!-- end -->\n| After |\n"
    text = pages.filled(page, {"task.one": RESULT})
    assert text.startswith("Before\n<!-- figures: task.one -->\n\n| System |")
    assert text.endswith("<!-- end -->\n| After |\n")
    assert "stale" not in text
    assert pages.filled(text, {"task.one": RESULT}) == text
    assert "not been measured" in pages.filled(text, {})


@pytest.mark.parametrize(
    ("number", "text"), [(0.012345, "0.0123"), (9.996, "10.0"), (999.6, "1,000"), (54321, "54,300")]
)
def test_rough(number, text):
    assert pages.rough(number) == text


def test_saving_a_result_leaves_the_others(tmp_path):
    other = replace(RESULT, date="2026-02-01")
    for name, result in [("task.one", RESULT), ("task.two", RESULT), ("task.one", other)]:
        results.save(name, result, tmp_path)
    assert results.load(tmp_path) == {"task.one": other, "task.two": RESULT}


def test_a_system_sees_the_timed_inputs_once_and_after_the_warm_up():
    seen = []
    measure.one_pass(lambda inputs: map(seen.append, inputs), ["warm"], ["new", "newer"])
    assert seen == ["warm", "new", "newer"]


@on_linux
def test_a_table_is_measured_on_one_core_and_gives_the_others_back():
    @tables.table(peers=["pytest"])
    def cores():
        yield {"System": "Ours", "Cores": len(os.sched_getaffinity(0))}

    before = os.sched_getaffinity(0)
    result = cores.measure()
    assert result.cell("Ours", "Cores") == 1
    assert result.versions["pytest"] == pytest.__version__
    assert os.sched_getaffinity(0) == before
