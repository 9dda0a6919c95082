"""A damaged file is read, or refused by its name. One past a limit is refused with its line."""

import random
import zipfile

import pytest

from fuzzing import samples
from fuzzing.damage import TRIES, damaged_text
from fuzzing.readers import READERS, sample
from spacy_classic import ClassicError
from spacy_classic.constituency.written import WrittenGrammar
from spacy_classic.lexical import WordNet

DIGITS = "9" * 5000
TERMS, SENSES = "source,target\n", "term,sense,definition,count\n"


@pytest.fixture
def folder(tmp_path):
    return samples.write(tmp_path)


def refusal(folder, name, data):
    (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    try:
        READERS[name](folder / name)
    except ClassicError as error:
        return str(error)
    return None


def changed(name, old, new):
    return name, sample(name).replace(old, new, 1)


def doubling(last):
    rules = "".join(f"A{i} -> A{i + 1} A{i + 1}\n" for i in range(60))
    return f"S -> A0 'Anna'\n{rules}A60 -> {last}\nB ->"


@pytest.mark.parametrize("name", READERS)
def test_damage_is_read_or_refused(folder, name):
    assert refusal(folder, name, sample(name)) is None
    for seed in range(TRIES):
        message = refusal(folder, name, damaged_text(sample(name), random.Random(seed)))
        assert message is None or (str(folder) in message and len(message) < 2000)


FAULTS = {
    "line 1: .* is not a span": ("train.jsonl", f'{{"text": "a", "ents": [[0, {DIGITS}, "A"]]}}'),
    "line 1: a label has half": ("train.jsonl", '{"text": "a", "ents": [[0, 1, "\\ud800"]]}'),
    "line 1: a text has half": ("labels.jsonl", '{"text": "a", "label": ["\\ud800"]}'),
    "1,100,000 characters, which is over": ("train.jsonl", f'{{"text": "{"a" * 1_100_000}"}}'),
    "line 2: the text has 1,000,024": changed("gap-a.tsv", "left.", "a" * 1_000_000),
    "line 2: 'she' is not at": changed("gap-a.tsv", "20", DIGITS),
    "sentence 1: the offsets": changed("aspects.xml", 'from="', f'from="{DIGITS}'),
    "line 1: no element ends": ("aspects.xml", "<a><!--" + f"{'a' * 99}\n" * 120_000),
    "line 1: .* is not a link": ("gold.en-fr", f"a ||| b ||| 0-{DIGITS}"),
    "line 2: a row may have up to": ("reviews.csv", 'text,label\n"' + f'{"a" * 999}\n","' * 10**4),
    "line 1: .* is not a run": ("a.v4_gold_conll", f"a {'x' * 90_000}\n#begin document"),
    "line 1: .* has passed 1,000,000": ("dev.ptb", "(" * 1_000_001),
    "line 1: a right side may have": ("grammar.cfg", "S ->" + " A" * 1001),
    "line 1: .* is not a probability": ("grammar.cfg", f"S -> A [{DIGITS * 100}x]"),
    "line 2: expected `ngram 1=COUNT`": changed("model.arpa", "1=4", f"1={DIGITS}"),
    "line 8: .* a back-off 99 or less": changed("model.arpa", "-0.3", "1e308"),
    "line 1002: .* up to 1,000 words": (
        "model.arpa",
        "\\data\\\n" + "".join(f"ngram {n}=0\n" for n in range(1, 1002)),
    ),
    "line 2: a value must be within": changed("vader.txt", "-2.5", "1e308"),
    "line 3: a term may have up to 80": ("positive-words.txt", f"good\n\xa0\n{'a' * 81}"),
    "line 2: a term may have up to 1,000": ("terms.csv", f"{TERMS}{'a' * 1001},b"),
    "terms.csv has no rows": ("terms.csv", TERMS),
    "line 3: 'Port' already has": ("terms.csv", f"{TERMS}port,a\nPort,b"),
    "line 2: a term may have up to 1,0": ("glossary.csv", f"{SENSES}{'a' * 1001},b,c"),
    "line 2: '9+ ... 9+x' is not a number": ("glossary.csv", f"{SENSES}a,b,c,{DIGITS * 100}x"),
    "line 1002: 'a' has over 1,000 senses": (
        "glossary.csv",
        SENSES + "".join(f"a,{i},c\n" for i in range(1001)),
    ),
    "line 2: this is not a synset": changed("data.noun", "15 n", "1515 n"),
    "line 2: this is not a synset. ": changed("data.adj", "001 & 001 a 0000", "000"),
    "line 3: this is not a synset": changed("data.noun", "port 1", f"port {DIGITS}"),
    "line 3: a pointer names a word": changed("data.noun", "0101", "0109"),
    "line 2: this is not a word with": changed("index.noun", "0 003", "0 002"),
    "line 4: the index does not list": changed("index.noun", "place n 1 1 ~ 1 0 003\n", ""),
    "no line starts with '009'": changed("data.noun", "@ 003", "@ 009"),
    "line 1: .* has half": changed("squad.json", "Anna left", "Anna \\ud800"),
    "line 2: a line must be `query 0": changed("qrels", "b 2", "b 1e999"),
    "line 3: 'n/a' is not a rating": changed("rated.tsv", "0.25", "n/a"),
    "line 2: .* its answers cannot be read": changed("asked.jsonl", "[1998]", '[{"txt": 1}]'),
    "qrels holds no": ("qrels", "# None\n"),
    "line 1: this does not end in a count": changed("cntlist.rev", "1 5", "1 -5"),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_fault_is_refused_with_its_cause(folder, cause):
    name, text = FAULTS[cause]
    (folder / name).write_text(text, encoding="utf-8")
    with pytest.raises(ClassicError, match=cause):
        READERS[name](folder / name)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("reviews.csv", "text,label" + "," * 30_000 + "x\na,b\n"),
        ("dev.iob2", ("1 " * 30_000 + "a O\n") * 3),
        ("dev.ptb", "(S (NN a) " * 10_000 + "(NN a)" + ")" * 10_000),
        ("grammar.cfg", "# a\n" * 200_000 + "S -> 'a'"),
    ],
    ids=["columns of one name", "columns of numbers", "a deep tree", "a long grammar"],
)
def test_an_odd_large_file_is_read(folder, name, text):
    assert refusal(folder, name, text) is None


def test_a_grammar_cannot_give_a_tree_or_a_count_of_any_size(monkeypatch):
    monkeypatch.setattr("spacy_classic.constituency.derivations.MAX_EDGES", 1000)
    model = WrittenGrammar({"text": doubling("| B")})
    with pytest.raises(ClassicError, match="a tree of over 1,000 nodes"):
        next(model.parses(["Anna"]))
    with pytest.raises(ClassicError, match=r"over 2\*\*100000 trees"):
        model.count(["Anna"])


def test_a_damaged_zip_of_wordnet_is_read_or_refused(tmp_path):
    path, messages = tmp_path / "wordnet.zip", []
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as file:
        for name in ("data.noun", "index.noun"):
            file.writestr(name, samples.WORDNET[name])
    whole = path.read_bytes()
    for at in range(len(whole)):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :])
        try:
            assert len(WordNet(path).synsets("port", "n")) == 2
        except ClassicError as error:
            messages.append(str(error))
    assert messages
    assert all(str(path) in message for message in messages)
