import os
import re
import shutil
import subprocess
from html.parser import HTMLParser

import pytest
import spacy
from spacy.tokens import Doc, Span

from helpers import DEMO, invoke
from spacy_classic.formats import page

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
MARKUP = (
    "</svg></title><script>document.body.dataset.ran='ran'</script>"
    "\"'><img/src=data:,/onerror=\"document.body.dataset.ran='ran'\">&lt;<!--"
)


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), set(), []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attrs)

    def handle_data(self, data):
        self.texts.append(data)


def test_the_page_shows_every_layer_and_needs_no_other_file(tmp_path):
    (tmp_path / "a.txt").write_text("Mary flew to Lisbon.\n\nShe said that the food was not good.")
    parsed = Parsed(html := invoke("annotate", tmp_path / "a.txt", "-f", "html"))
    layers = {"VBD", "PROPN", "fly", "GPE", "nsubj", "SBAR", "food%1:03:00::", "coreference"}
    assert layers | {"value +1.9, negation", "negative"} <= set(parsed.texts)
    assert "src" not in parsed.attributes
    assert set(re.findall("href=.(.)", html)) == {"#"}


@pytest.mark.parametrize("text", ["", " \n ", "Hi", "שלום עולם", "so " * 3000])
def test_a_doc_without_annotation(text):
    texts = Parsed(page.section(spacy.blank("he")(text))).texts
    assert [drawn for drawn in texts if drawn in text.split()][-len(text.split()) :] == text.split()


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
def test_markup_stays_text_in_a_browser(english, tmp_path):
    """It is in a word, each kind of label, a cluster's name and the title."""
    doc = english(Doc(english.vocab, ["Anna", "loves", MARKUP, ".", "She", "is", "glad", "."]))
    word = doc[2]
    word.lemma_ = word.tag_ = word.dep_ = MARKUP
    doc.ents = doc.spans["chunks"] = doc.spans["senses"] = [Span(doc, 2, 3, MARKUP)]
    doc.spans["coref"] = [Span(doc, 2, 3, "1"), Span(doc, 4, 5, "1")]
    doc.cats = {MARKUP: 1.0}
    html = "".join(page.whole_page([page.section(doc, MARKUP)]))

    def shown(html):
        """Without the page's policy, which would stop a script by itself."""
        (path := tmp_path / "page.html").write_text(re.sub("<meta http.*", "", html), "utf-8")
        options = ["--headless", "--no-sandbox", "--host-resolver-rules=MAP * ~NOTFOUND"]
        options += ["--disable-background-networking", f"--user-data-dir={tmp_path / 'profile'}"]
        line = [CHROMIUM, *options, "--dump-dom", path.as_uri()]
        plain = os.environ | {"LD_PRELOAD": ""}  # Chromium cannot run under the sanitizers
        return Parsed(subprocess.check_output(line, timeout=120, encoding="utf-8", env=plain))

    assert "data-ran" in shown(f"<body>{MARKUP}").attributes
    dom = shown(html)
    assert not {"script", "img"} & dom.tags
    assert not {"data-ran", "onerror"} & dom.attributes
    assert dom.texts.count(MARKUP) >= 12
    assert "svg" in dom.tags


def test_a_table_has_a_section_for_each_row():
    html = invoke(
        "annotate", DEMO / "reviews.csv", "-f", "html", "--exclude", "classic_pcfg_parser"
    )
    assert (html.count("<section>"), html.count("<h1"), html.count('class="tree"')) == (24, 1, 0)
