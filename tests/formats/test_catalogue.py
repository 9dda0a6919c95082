"""The table of formats has what the manual promises."""

import re
from pathlib import Path

from helpers import DEMO, ROOT, invoke
from spacy_classic.cli.inputs import INPUT_FORMATS
from spacy_classic.cli.output import output_format
from spacy_classic.formats.catalogue import BY_NAME, READERS, WRITERS, corpus_files, format_of

READ = {
    "conllu": ".conllu .conllup .cupt",
    "brackets": ".ptb .mrg .tree .trees .penn .parse .brackets",
    "columns": ".iob .iob1 .iob2 .bio .biluo .bilou .bioes .ner .conll",
    "jsonl": ".jsonl .ndjson .json",
    "docbin": ".spacy",
    "semeval": ".xml",
    "unified": ".data.xml",
}
WRITTEN = {
    "conllu": ".conllu .txt .bioes",
    "brackets": READ["brackets"],
    "iob1": ".iob1",
    "iob2": ".iob2 .iob .bio .ner .conll",
    "biluo": ".biluo .bilou",
    "jsonl": READ["jsonl"],
    "docbin": ".spacy",
    "csv": ".csv",
    "tsv": ".tsv",
    "html": ".html .htm",
}


def test_a_suffix_names_its_format():
    for name, endings in READ.items():
        assert {format_of(Path(f"absent{ending}")) for ending in endings.split()} == {name}
    for name, endings in WRITTEN.items():
        assert {output_format(Path(f"A{end.upper()}.gz"), None) for end in endings.split()} == {
            name
        }


def test_the_manual_lists_the_values_of_each_option():
    rows = re.findall(
        r"--(?:input-)?format` \|(.*)", (ROOT / "docs/commands.md").read_text("utf-8")
    )
    listed = [set(re.findall(r"`(\w+)`", row)) - {"format"} for row in rows]
    assert listed == [set(WRITERS), set(INPUT_FORMATS), set(READERS)]


def test_each_writer_has_a_suffix_for_its_files_in_a_folder():
    assert all(BY_NAME[name].suffixes for name in WRITERS)


def test_a_folder_gives_the_corpora_that_have_no_suffix_to_themselves(tmp_path):
    corpora = ["a.data.xml", "b.v4_gold_conll", "c.ptb.gz", "gap-test.tsv", "x/tagfiles/br-a01"]
    (tmp_path / "x" / "tagfiles").mkdir(parents=True)
    for name in [*corpora, "a.gold.key.txt", "meta.json", "notes.xml", "other.tsv", ".hidden.ptb"]:
        (tmp_path / name).touch()
    assert corpus_files(tmp_path) == [tmp_path / name for name in corpora]


def test_a_format_is_named_in_any_letter_case():
    trees = invoke("convert", DEMO / "dev.ptb", "--input-format", "Brackets", "-f", "BRACKETS")
    assert trees.startswith("(")


def test_annotate_reads_the_formats_of_corpora():
    words = [
        re.findall(r"^\d+\t(\S+)", invoke(*command, DEMO / "coref.conllu"), re.MULTILINE)
        for command in (["annotate", "--input-format", "corefud"], ["convert"])
    ]
    assert words[0] == words[1] != []
