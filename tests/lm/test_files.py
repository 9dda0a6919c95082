import csv
import json
import random

import kenlm
import numpy as np
import pytest

from helpers import STORY, asset, run
from spacy_classic import ClassicError
from spacy_classic.io import files
from spacy_classic.lm import NgramModel, NgramSettings, estimate

LINES = [*STORY.split("."), "a\u00a0b ü"]
QUERIES = [*LINES[:5], "", "zebra the a\u00a0b of <unk>", " ".join(reversed(STORY.split()))]
ARPA = """\\data\\
ngram 1=3
ngram 2=2

\\1-grams:
-99\t<s>\t-0.5
-0.3\t</s>
-0.3\ta\t-0.1

\\2-grams:
-0.1\t<s> a
-0.2\ta </s>

\\end\\
"""


@pytest.mark.parametrize("name", ["m.arpa", "M.ARPA.gz", "m.bin"])
@pytest.mark.parametrize("order", [1, 4, 200])
def test_a_saved_model_scores_the_same(name, order, tmp_path):
    (model := estimate(LINES, NgramSettings(order))).save(tmp_path / name)
    assert np.allclose(NgramModel.load(tmp_path / name).score(QUERIES), model.score(QUERIES))


@pytest.mark.parametrize("smoothing", ["kneser-ney", "katz", "interpolation", "add-k"])
@pytest.mark.parametrize("prune", [0, 1])
def test_kenlm_agrees(smoothing, prune, tmp_path):
    (model := estimate(LINES, NgramSettings(3, smoothing, prune=prune))).save(tmp_path / "m.arpa")
    theirs = list(map(kenlm.Model(str(tmp_path / "m.arpa")).score, QUERIES))
    assert model.score(QUERIES).log10 == pytest.approx(theirs, rel=1e-5)


def test_kenlms_awkward_models():
    folder = asset("kenlm-arpa")
    lines = (folder / "expected-scores.tsv").read_text("utf-8").splitlines()
    assert len(lines) > 1
    for row in csv.DictReader(lines, delimiter="\t"):
        model, bos = NgramModel.load(folder / row["model"]), int(row["bos"])
        text = model.encode([row["sentence"]])[1 - bos : int(row["eos"]) - 1 or None]
        expected = list(map(float, row["log10_per_token"].split()))
        assert model.log10_probs(text)[bos:] == pytest.approx(expected, abs=1e-4)


def with_unigrams(*lines):
    added = "".join(f"{line}\n" for line in lines)
    return ARPA.replace("1=3", f"1={3 + len(lines)}").replace("-0.3\ta", f"{added}-0.3\ta")


def scores_of(text, path, sentences):
    path.write_text(text)
    return NgramModel.load(path).score(sentences).log10


@pytest.mark.parametrize(
    "text",
    [
        with_unigrams("-2\t<UNK>\t-0.4").replace("a </s>", "<UNK> a"),
        with_unigrams("-6\t<unk>", "-2\t<UNK>\t-0.4").replace("a </s>", "<UNK> a"),
        with_unigrams("-6\t<unk>", "-2\t<Unk>\t-0.4").replace("a </s>", "<Unk> a"),
    ],
    ids=["alone", "after <unk>", "a word"],
)
def test_unk_in_capitals_is_read_as_kenlm_reads_it(text, tmp_path):
    sentences = ["b", "b a", "a <UNK> a", "<unk> a", "<Unk> a"]
    ours = scores_of(text, tmp_path / "m.arpa", sentences)
    assert ours == pytest.approx(list(map(kenlm.Model(str(tmp_path / "m.arpa")).score, sentences)))


def test_the_marks_may_be_in_any_letter_case(tmp_path):
    text = with_unigrams("-2\t<Unk>").replace("s>", "S>")
    assert scores_of(text, tmp_path / "m", ["a", "b"]) == pytest.approx([-0.3, -2.8])


def test_a_model_that_uses_both_spellings_keeps_them_apart(tmp_path):
    text = with_unigrams("-6\t<unk>", "-2\t<UNK>").replace("a </s>", "<unk> </s>")
    assert scores_of(text, tmp_path / "m", ["b", "<UNK>"]) == pytest.approx([-6.7, -2.8])


def test_unk_in_capitals_is_the_unknown_word_of_a_training_text():
    lines = ["a <UNK> b", "<UNK> a<UNK>"]
    found, expected = estimate(lines), estimate(["a <unk> b", "<unk> a<UNK>"])
    assert np.array_equal(found.score([*lines, "a z b"]), expected.score([*lines, "a z b"]))


def test_iarpa_gets_the_share_of_the_shorter_ngrams(tmp_path):
    """It lacks "a a", the suffix of one 3-gram and the context of the other."""
    trigrams = "\\3-grams:\n-1\t<s> a a\n-2\ta a </s>\n\n\\end"
    text = ARPA.replace("2=2", "2=2\nngram 3=2").replace("\\end", trigrams)
    text = "iARPA\n\n" + text.replace("-0.1\t<s> a", "-0.6\t<s> a\t-0.7").replace("-0.2", "-0.9")
    first, a_after_a, end_after_a = 10**-0.6 + 10**-0.8, 10**-0.4, 10**-0.9 + 10**-0.4
    expected = [
        first * 10**-0.7 * end_after_a,
        first * (0.1 + 10**-0.7 * a_after_a) * (0.01 + end_after_a),
    ]
    assert scores_of(text, tmp_path / "m", ["a", "a a"]) == pytest.approx(np.log10(expected))
    pruned = text.replace("3=2", "3=1").replace("-2\ta a </s>\n", "")
    expected = first * (0.1 + 10**-0.7 * a_after_a) * end_after_a
    assert scores_of(pruned, tmp_path / "m", ["a a"]) == pytest.approx(np.log10([expected]))


def test_arpa_as_people_save_it(tmp_path):
    text = "\ufeffA title\n\n" + ARPA.replace("\t", "  ").replace("gram", "GRAM")
    (tmp_path / "m").write_bytes(text.replace("\n", "\r\n").encode())
    scores = NgramModel.load(tmp_path / "m").score(["a", "a a", "b"])
    assert scores.log10 == pytest.approx([-0.3, -0.7, -100.8])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("qARPA 2 256 256\n\n" + ARPA, "line 1: this is IRSTLM's qARPA"),
        ("blmt 2 3 2\n\0", "IRSTLM's binary form"),
        ("mmap lm http://kheafield.com/code format version 5\n\0", "KenLM's binary form"),
        ("words", "no \\\\data"),
        (ARPA[: ARPA.index("-0.2")], "line 11: the file is cut short after 1 2-grams"),
        (ARPA.replace("\\end\\", ""), "cut short before \\\\end"),
        (ARPA.replace("1=3", "1=4"), "line 10: the section ends after 3 1-grams; the header has 4"),
        (ARPA.replace("2=2", "3=2"), "line 3: expected `ngram 2=COUNT`"),
        (ARPA.replace("<s> a", "<s> b"), "line 11: 'b' is not among the 1-grams"),
        (ARPA.replace("<s> a", "a </s>"), "line 12: this 2-gram is also on line 11"),
        (ARPA.replace("<s> a", "a"), "line 11: a 2-gram has 3 or 4 fields"),
        (ARPA.replace("-0.2", "x"), "line 12: expected a number"),
        (ARPA.replace("-0.2", "nan"), "line 12: a log probability"),
        (ARPA.replace("<s> a", "a a a a a a"), "line 11: a 2-gram has 3 or 4 fields, not 7"),
        (ARPA.replace("-0.5", "99.5"), "line 6: a log probability .* back-off 99 or less"),
        (ARPA.replace("1=3", f"1={10**17}"), "line 10: the section ends after 3 1-grams"),
        (ARPA.replace("<s> a", "<s> \0"), "line 11: a null byte"),
        (with_unigrams("-1\ta"), "line 9: this 1-gram is also on line 8"),
        (ARPA.replace("<s>\t", "b\t"), "no 1-gram for <s>"),
    ],
)
def test_bad_arpa(text, message, tmp_path):
    (tmp_path / "m.arpa").write_text(text)
    with pytest.raises(ClassicError, match=message):
        NgramModel.load(tmp_path / "m.arpa")


@pytest.mark.parametrize("block", [1, 7, 64])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\r\r\n"])
def test_arpa_lines_are_numbered_across_blocks(block, end, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "BLOCK_BYTES", block)
    path, text = tmp_path / "m", ARPA.replace("\n", end).rstrip()
    path.write_bytes(text.encode("utf-16"))
    assert NgramModel.load(path, "utf-16").log10("a") == pytest.approx(-0.3)
    path.write_bytes(text.replace("a </s>", "a é").encode())
    with pytest.raises(ClassicError, match="line 12: 'é' is not among"):
        NgramModel.load(path)


def test_arpa_numbers_are_read_as_python_reads_them(tmp_path):
    draw = random.Random(0)
    numbers = [
        "-0",
        "0",
        "-.5",
        "-5.",
        "-1E-3",
        "-1e2",
        "-inf",
        "-1_0",
        "+0.0",
        "-1e-30",
        "-1e-005",
    ]
    for form in [".3f", ".8g", ".15g", ".17g", ".6e", ".30f"] * 200:
        numbers.append(format(-(10 ** draw.uniform(-25, 1.9)), form))
    (path := tmp_path / "m").write_text(
        with_unigrams(*(f"{number}\tw{i}" for i, number in enumerate(numbers)))
    )
    found = NgramModel.load(path).nodes[3 : 3 + len(numbers), 0].view(np.float32)
    assert np.array_equal(found, np.array(list(map(float, numbers)), np.float32))
    for wrong in ["-", ".", "-1e", "-1e-", "-1.2.3", "--1", "-1e-1x", "-0x1"]:
        path.write_text(ARPA.replace("-0.2", wrong))
        with pytest.raises(ClassicError, match="line 12: expected a number"):
            NgramModel.load(path)


@pytest.mark.parametrize("seed", range(5))
def test_arpa_in_any_order_and_with_gaps_backs_off_by_the_definition(seed, tmp_path):
    draw, words = random.Random(seed), ["a", "b", "a_longer_word", "a_longer_worm", "</s>"]
    table = {(word,): (-draw.random(), -draw.random()) for word in ["<s>", *words]}
    for n in [2, 3, 4] * 25:
        table[tuple(draw.choices(words, k=n))] = -draw.random(), -draw.random() * (n < 4)
    sections = [
        [f"{p} {' '.join(ngram)} {b}" for ngram, (p, b) in table.items() if len(ngram) == n]
        for n in (1, 2, 3, 4)
    ]
    lines = ["\\data\\", *(f"ngram {n}={len(s)}" for n, s in enumerate(sections, 1))]
    for n, section in enumerate(sections, 1):
        lines += [f"\\{n}-grams:", *section]

    def log10(ngram):
        if ngram in table:
            return table[ngram][0]
        return table.get(ngram[:-1], (0, 0))[1] + log10(ngram[1:])

    texts = [("<s>", *draw.choices(words[:-1], k=8), "</s>") for _ in range(50)]
    expected = [sum(log10(text[max(i - 3, 0) : i + 1]) for i in range(1, 10)) for text in texts]
    found = scores_of("\n".join([*lines, "\\end\\"]), tmp_path / "m", map(" ".join, texts))
    assert found == pytest.approx(expected, abs=1e-4)


def test_a_bad_binary_file(tmp_path):
    estimate(LINES).save(path := tmp_path / "m")
    good = path.read_bytes()
    for data, cause in [
        (good[:20], "damaged"),
        (good[:1000], "damaged"),
        (good[:999] + bytes([good[999] ^ 1]) + good[1000:], "damaged"),
        (good[:8] + b"\x63" + good[9:], "Upgrade"),
    ]:
        path.write_bytes(data)
        with pytest.raises(ClassicError, match=cause):
            NgramModel.load(path)


def test_the_commands(tmp_path):
    def lm(*arguments, **kwargs):
        return run("spacy_classic", "lm", *arguments, cwd=tmp_path, **kwargs)

    (tmp_path / "text").write_bytes("\ufeffa b\r\n\r\na \ufeff\ra".encode())
    lm("train", "text", "--order", 2, "--output", "m")
    lm("convert", "m", "-o", "m.arpa")
    found = json.loads(lm("perplexity", "m.arpa", "-", "--json", input=b"a z\n\n").stdout)
    scores = list(map(float, lm("score", "m", "-", input=b"a z\n\n").stdout.split()))
    assert scores == pytest.approx(
        estimate(["a b", "", "a \ufeff", "a"], NgramSettings(2)).score(["a z", ""])[0], abs=1e-5
    )
    assert found == pytest.approx(
        {"perplexity": 10 ** (-sum(scores) / 4), "tokens": 4, "unknown": 1}, rel=1e-5
    )
    assert b"also an input" in lm("train", "text", "-o", "text", check=False).stderr
