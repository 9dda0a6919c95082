"""The tutorial shows what its code prints, and its arithmetic gives the models' numbers."""

import io
import re
from contextlib import redirect_stdout

import pytest

from helpers import ROOT

PAGE = (ROOT / "docs/classroom.md").read_text("utf-8")
EXAMPLES = re.findall(r"(?s)```python\n(.*?)```\n\n```text\n(.*?)```", PAGE)
BY_HAND = re.findall(r"(?m)^\| `(.*)` \| ([-+×/^()., \dmax]+) = ([\d.]+) \|$", PAGE)


@pytest.fixture(scope="module")
def session():
    names, printed = {}, []
    for code, _ in EXAMPLES:
        with redirect_stdout(io.StringIO()) as output:
            exec(code, names)
        printed.append(output.getvalue())
    return names, printed


def test_the_page_shows_what_is_printed_and_drawn(session):
    names, printed = session
    assert len(printed) == PAGE.count("```python")
    assert printed == [shown for _, shown in EXAMPLES]
    assert (ROOT / "docs/trellis.svg").read_text("utf-8").strip() == names["trellis"].to_svg()


def test_no_sum_escapes_the_check():
    tables = re.findall(r"\| By hand \|\n.*\n((?:\|.*\n)+)", PAGE)
    assert len(BY_HAND) == "".join(tables).count("\n") > 0


@pytest.mark.parametrize(("code", "arithmetic", "result"), BY_HAND)
def test_a_number_is_the_one_worked_by_hand(session, code, arithmetic, result):
    by_hand = eval(arithmetic.replace("×", "*").replace("^", "**"))
    assert eval(code, session[0]) == pytest.approx(by_hand, rel=1e-5)
    assert f"{by_hand:.4g}" == result
