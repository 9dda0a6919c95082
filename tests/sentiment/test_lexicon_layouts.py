"""Lexicon files in the published layouts, with made-up rows, and the ambiguous ones."""

import pytest

from spacy_classic import ClassicError
from spacy_classic.sentiment import read_lexicon

PLAIN = {"awful": -2, "superb": 2}
VAD = "awful\t0.25\t0.8\t0.4\nsuperb\t0.75\t0.7\t0.9\n"
SIGNED_VAD = "awful\t-0.5\t0.6\t-0.2\nsuperb\t0.5\t0.4\t0.8\n"
FINANCE = (
    "Word,Seq_num,Word Count,Negative,Positive,Uncertainty,Syllables,Source\n"
    "AWFUL,1,70,2009,0,0,2,a\nMAYBE,2,1,0,0,2009,2,a\nOLD,3,5,-2020,0,0,1,a\n"
    "SUPERB,4,9,0,2012,0,2,a\n"
)
FILES = [
    ("a.csv", "word,count,rating\nawful,120,-2\nsuperb,7,2\n"),
    ("a.csv", "count,word,mine,note\n120,awful,-2,x\n7,superb,2,\n"),
    ("a.csv", "word,count,Rating (1-5)\nawful,120,2\nsuperb,7,4\n"),
    ("a.csv", ",word,score\n0,awful,-2.0\n1,superb,2.0\n"),
    ("a.csv", ",score\nawful,-2\nsuperb,2\n"),
    ("a.csv", ",Unnamed: 0,word,afinn\n0,0,awful,-2\n1,1,superb,2\n"),
    ("a.csv", '"","word","sentiment"\n"1","awful","negative"\n"2","superb","positive"\n'),
    ("a.csv", "score,word\n-2,awful\nscore,word\n2,superb\n"),
    ("a.csv", "word,sentiment,score\nawful,negative,2\nsuperb,positive,2\n"),
    ("a.csv", "word,pos,sentiment,score\nawful,adj,negative,-2\nsuperb,adj,positive,2\n"),
    ("a.csv", "sep=;\nWörter, 2024\nWort;Wert\nawful;-2,000\nsuperb;2,0\n"),
    ("a.csv", "My own words\nawful,negative\nsuperb,2\n"),
    ("a.csv", ",,\n,Word,Score\n,awful,-2\n,superb,2\n"),
    ("a.csv", "word,pos,neg\nawful,0,1\nsuperb,1,0\n"),
    ("a.csv", "word,sentiment,confidence\nawful,negative,0.9\nsuperb,positive,0.7\n"),
    ("a.txt", "awful -2\nsuperb 2\n"),
    ("master.csv", FINANCE),
    ("inquirer.csv", "Entry,Source,Positiv,Negativ\nAWFUL#1,H4,,Negativ\nSUPERB,H4,Positiv,\n"),
    ("NRC-VAD-Lexicon.txt", VAD),
    ("valence-NRC-VAD-Lexicon.txt", "awful\t0.25\nsuperb\t0.75\n"),
    ("NRC-VAD-Lexicon.txt", SIGNED_VAD),
    ("a.txt", f"Word\tValence\tArousal\tDominance\n{VAD}"),
    ("a.txt", f"term\tvalence\tarousal\tdominance\n{SIGNED_VAD}"),
    ("a.csv", ",Word,V.Mean.Sum,V.SD.Sum,A.Mean.Sum\n1,awful,3,1.2,5\n2,superb,7,1.5,6\n"),
    ("a.txt", "word\thappiness_rank\thappiness_average\nsuperb\t1\t7\nawful\t2\t3\n"),
]


def read(tmp_path, name, text, lang="en"):
    (tmp_path / name).write_text(text, "utf-8")
    return read_lexicon(tmp_path / name, lang)


@pytest.mark.parametrize(("name", "text"), FILES)
def test_the_same_two_entries(name, text, tmp_path):
    lexicon = read(tmp_path, name, text)
    assert (lexicon.values, lexicon.emotions) == (PLAIN, {})


@pytest.mark.parametrize(
    ("name", "text", "values"),
    [
        ("negative.csv", "word,count\nawful,12\n", {"awful": -2}),
        ("negative.csv", "word,strength\nawful,3\n", {"awful": -3}),
        ("negative.csv", "awful,-3\n", {"awful": -3}),
        ("negative.csv", ",word\n0,awful\n1,bad\n", {"awful": -2, "bad": -2}),
        ("negative.csv", 'Word\nawful,\n"no, thanks",\n', {"awful": -2, "no, thanks": -2}),
        ("positive.txt", "#win\n# a comment\n;)\nfine\n", {"#win": 2, ";)": 2, "fine": 2}),
        ("a.csv", "term,value\nawful,1\nsuperb,5\n", {"awful": 1, "superb": 5}),
        ("a.csv", "sick,3\nwork,1\nwicked,0\n", {"sick": 3, "work": 1, "wicked": 0}),
        ("SentiWS_Negative.txt", "übel|ADJX\t-0.5\tüble\n", {"übel": -0.5, "üble": -0.5}),
    ],
)
def test_lists_and_one_sided_files(name, text, values, tmp_path):
    assert read(tmp_path, name, text).values == values


@pytest.mark.parametrize(
    "text",
    [
        "awful\tfear\t1\nawful\tjoy\t0\nawful\tnegative\t1\nbox\tpositive\t0\n",
        "word,emotion,association\nawful,fear,1\nawful,negative,1\nbox,positive,0\n",
        "word,sentiment\nawful,fear\nawful,negative\nbox,litigious\n",
        "word,rank,fear,joy,negative,positive\nawful,1,1,0,1,0\nbox,2,0,0,0,0\n",
    ],
)
def test_the_layouts_of_emolex_agree(text, tmp_path):
    lexicon = read(tmp_path, "a.txt", text)
    assert (lexicon.values, lexicon.emotions) == ({"awful": -2}, {"awful": ["fear"]})


def test_a_translated_lexicon_gives_the_pipelines_language(tmp_path):
    text = "English Word\tnegative\tpositive\tGerman Word\ngood\t0\t1\tgut\n"
    assert read(tmp_path, "a.txt", text, "de").values == {"gut": 2}
    assert read(tmp_path, "a.txt", text).values == {"good": 2}


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("negative.csv", "awful,12\n", "list of negative terms.* counts or strengths"),
        ("positive.csv", "superb,120\n", "counts or strengths"),
        ("positive.txt", "good, nice, fine\n", "line 1: a list has one term on each line"),
        ("a.csv", "word,count\nawful,12\n", "no column of values, only 'word', 'count'"),
        ("a.csv", "word,count,rating\nawful,12,1\nsuperb,3,5\n", "from 1 to 5, so every term"),
        ("a.csv", "word,negative\nübel,1\ngut,0\n", "give their scale"),
        ("a.csv", "awful,1\nsuperb,5\n", "give their scale"),
        ("a.csv", "word,score\nübel,0.1\ngut,0.9\n", "give their scale"),
        ("a.csv", "word,rating 1 to 5\nawful,1\nsuperb,7\n", "line 3: 7 is not from 1 to 5"),
        ("a.csv", "word,ann,bo\nawful,-1,-2\n", "more than one column .* 'ann', 'bo'"),
        ("a.csv", "count,score\n12,-3\n", "has only numbers"),
        ("a.csv", "awful,12,-3\n", "line 1: without a header"),
        ("a.txt", VAD, "line 1: without a header"),
        ("arousal-NRC-VAD-Lexicon.txt", "awful\t0.8\n", "Use the file of valence"),
        ("a.csv", "gut,2,5\nübel,-1,5\n", "line 1: without a header"),
        ("a.csv", "word,score\ngut,2,5\n", "line 2: this row has more cells"),
        ("a.csv", "word;score\ngut;-1,250\n", "line 2: the comma in -1,250"),
        ("a.csv", "0,awful,-2\n1,superb,2\n", "line 1: the rows are numbered"),
        ("a.csv", "awful,high\nsuperb,2\n", "line 1: 'awful,high' is not a term"),
        ("a.csv", "awful\nsuperb,2\n", "line 1: 'awful' is not a term"),
        ("a.csv", "awful -2\nsuperb,2\n", "line 1"),
        ("a.csv", "word,score\nawful,\nsuperb,2\n", "line 2: 'awful' is not a term"),
        ("a.csv", "word,score\nawful,low\nsuperb,2\n", "line 2: 'awful,low'"),
        ("a.csv", "word,score\n,-1\n", "line 2: the term is empty"),
        ("a.csv", "awful,-2\nword,score\nsuperb,2\n", "line 1: .* the header is on line 2"),
        ("a.csv", "word,positive,negative\nawful,3,40\n", "line 2: .* from 0 to 1"),
        ("a.csv", "awful,negative,0\nsuperb,positive,1\n", "line 1: 'awful' is negative and also"),
        ("a.tff", "word1=a priorpolarity=?\nword1=b priorpolarity=both\n", "line 1"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_cause(name, text, message, tmp_path):
    with pytest.raises(ClassicError, match=message):
        read(tmp_path, name, text)


@pytest.mark.parametrize(
    "text",
    [
        "horrid,40\nnasty,31",
        "word,sentiment\nlaggy,0\nsnappy,1",
        "word,polarity\nlaggy,0\nusable,2\nsnappy,4",
        "wort,score\nlahm,1\nflott,5\nbrauchbar,3",
    ],
)
def test_counts_classes_and_stars_are_not_taken_for_values(text, tmp_path):
    with pytest.raises(ClassicError, match="every term would be positive or neutral"):
        read(tmp_path, "words.csv", text)
