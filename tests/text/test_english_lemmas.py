"""Irregular forms and contractions. The lists are model-labelled."""

import pytest
from spacy.tokens import Doc

from helpers import blank, sentence

VERBS = """arise arose arisen, awake awoke awoken, bear bore borne, beat beat beaten, become became
become, begin began begun, bend bent bent, bet bet bet, bind bound bound, bite bit bitten, bleed
bled bled, blow blew blown, break broke broken, breed bred bred, bring brought brought, build built
built, burst burst burst, buy bought bought, cast cast cast, catch caught caught, choose chose
chosen, cling clung clung, creep crept crept, deal dealt dealt, dig dug dug, draw drew drawn, dream
dreamt dreamt, drink drank drunk, drive drove driven, dwell dwelt dwelt, eat ate eaten, fall fell
fallen, feed fed fed, feel felt felt, fight fought fought, find found found, flee fled fled, fling
flung flung, fly flew flown, forbid forbade forbidden, foresee foresaw foreseen, forget forgot
forgotten, forgive forgave forgiven, forsake forsook forsaken, freeze froze frozen, grind ground
ground, grow grew grown, hang hung hung, hide hid hidden, hurt hurt hurt, kneel knelt knelt, lay
laid laid, lead led led, leap leapt leapt, lend lent lent, lie lay lain, light lit lit, mislead
misled misled, mistake mistook mistaken, overcome overcame overcome, overhear overheard overheard,
overthrow overthrew overthrown, rebuild rebuilt rebuilt, quit quit quit, ride rode ridden, ring rang
rung, rise rose risen, seek sought sought, shake shook shaken, shed shed shed, shine shone shone,
shoot shot shot, shrink shrank shrunk, shut shut shut, sing sang sung, sink sank sunk, slay slew
slain, sleep slept slept, slide slid slid, sling slung slung, slit slit slit, speed sped sped, spin
spun spun, spit spat spat, split split split, spread spread spread, spring sprang sprung, steal
stole stolen, stick stuck stuck, sting stung stung, stink stank stunk, stride strode stridden,
strike struck struck, strive strove striven, swear swore sworn, sweep swept swept, swim swam swum,
swing swung swung, teach taught taught, tear tore torn, throw threw thrown, thrust thrust thrust,
tread trod trodden, undergo underwent undergone, undertake undertook undertaken, uphold upheld
upheld, wake woke woken, wear wore worn, weave wove woven, weep wept wept, wind wound wound,
withdraw withdrew withdrawn, withstand withstood withstood, wring wrung wrung"""
NOUNS = """leaf leaves, crisis crises, ox oxen, goose geese, mouse mice, louse lice, tooth teeth,
foot feet, knife knives, wolf wolves, calf calves, half halves, loaf loaves, shelf shelves, thief
thieves, elf elves, scarf scarves, hoof hooves, life lives, wife wives, thesis theses, analysis
analyses, hypothesis hypotheses, diagnosis diagnoses, oasis oases, cactus cacti, fungus fungi,
nucleus nuclei, stimulus stimuli, radius radii, alumnus alumni, larva larvae, vertebra vertebrae,
antenna antennae, criterion criteria, phenomenon phenomena, curriculum curricula, stratum strata,
index indices, matrix matrices, appendix appendices, sheep sheep, deer deer, aircraft aircraft,
series series, rabies rabies, fireman firemen, grandchild grandchildren, potato potatoes, quiz
quizzes, bus buses, cookie cookies, shoe shoes"""


def test_irregular_forms_under_the_right_tag():
    nlp = blank("classic_lemmatizer")
    cases = [
        (word, tag, pos, lemma)
        for table, tags, pos in ((VERBS, ("VBD", "VBN"), "VERB"), (NOUNS, ("NNS",), "NOUN"))
        for lemma, *words in map(str.split, table.split(","))
        for word, tag in zip(words, tags, strict=True)
    ]
    words, tags, pos, lemmas = map(list, zip(*cases, strict=True))
    doc = nlp(Doc(nlp.vocab, words, tags=tags, pos=pos))
    assert [(t.text, t.lemma_) for t, y in zip(doc, lemmas, strict=True) if t.lemma_ != y] == []


def test_a_form_that_is_also_a_base_keeps_itself_under_the_bases_tag():
    nlp = blank("classic_lemmatizer")
    doc = nlp(sentence(nlp, "fell wound ground", tags=["VB"] * 3, pos=["VERB"] * 3))
    assert [token.lemma_ for token in doc] == ["fell", "wound", "ground"]


@pytest.mark.parametrize(
    ("text", "word", "tag", "lemma"),
    [
        ("The farmer fed the pigs.", 2, "VBD", "feed"),
        ("The leaves turned brown.", 1, "NNS", "leaf"),
        ("It's been raining.", 1, "VBZ", "have"),
        ("She's never seen it.", 1, "VBZ", "have"),
        ("It's made of wood.", 1, "VBZ", "be"),
        ("I'd already eaten.", 1, "VBD", "have"),
        ("I'd never do that.", 1, "MD", "would"),
        ("Paul's a good cook.", 1, "VBZ", "be"),
        ("Paul's dog barked.", 1, "POS", "'s"),
    ],
)
def test_from_raw_text(english, text, word, tag, lemma):
    token = english(text)[word]
    assert (token.tag_, token.lemma_) == (tag, lemma)


def test_a_real_word_does_not_get_the_lemma_of_a_typo():
    nlp = blank("classic_lemmatizer")
    doc = Doc(nlp.vocab, ["leaned", "wandering"], tags=["VBD", "VBG"], pos=["VERB"] * 2)
    assert [token.lemma_ for token in nlp(doc)] == ["lean", "wander"]
