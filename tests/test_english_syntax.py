"""Kinds of sentence that treebanks have few of, in both bundled pipelines.

The sentences are model-labelled. A statistical model may miss one of a kind.
"""

import pytest

import spacy_classic

# A star follows the main verb.
VERBS = {
    "questions": [
        *("Does the heater work*?", "Did the test pass*?", "How much does the ticket cost*?"),
        *("Does the roof leak*?", "Did the plan change*?", "When does the shop open*?"),
        *("Will the battery last*?", "Does the price matter*?", "Why did the engine stop*?"),
        *("Did the package ship*?", "Can the printer scan*?", "Where does the bus turn*?"),
    ],
    "commands": [
        *("Preheat* the oven.", "Whisk* the eggs and sugar.", "Season* with pepper."),
        *("Drain* the pasta.", "Sprinkle* with salt.", "Book* a table for two."),
        *("Press* the red button.", "Grease* a baking tin.", "Unplug* the router."),
        *("Email* the report to me.", "Simmer* for ten minutes.", "Water* the plants daily."),
    ],
    "headlines": [
        *("Summit Foods Buys* Bakery Chain", "Brazil Defeats* Chile in Final"),
        *("Delta Partners Invests* in Wind Power", "Senate Passes* Budget Bill"),
        *("Storm Hits* Northern Coast", "Orbis Names* New Chief Executive"),
        *("Court Blocks* Merger of Airlines", "Toyota Recalls* Hybrid Cars"),
        *("Mayor Signs* Housing Law", "Kestrel Bank Cuts* Mortgage Rates"),
    ],
}
OPENINGS = [
    ("During the war prices doubled.", "prices"),
    ("After the storm residents cleared the road.", "residents"),
    ("In the morning workers found a leak.", "workers"),
    ("Before the election voters wanted change.", "voters"),
    ("After the match fans left the stadium.", "fans"),
    ("At the meeting parents raised concerns.", "parents"),
]
COMPANIES = "Boeing Pfizer Nike Nvidia Tesco Spotify Siemens Walmart Airbnb Shell Honda Unilever"
FRAMES = ["{} cut its forecast on Tuesday.", "{} said the trial had ended.", "She works for {}."]


@pytest.fixture(scope="module", params=["en", "en_web"])
def nlp(request):
    pipes = ["classic_crf_tagger", "classic_dep_parser", "classic_ner"]
    chosen = {"enable": pipes} if request.param == "en" else {}
    return spacy_classic.load(request.param, exclude="vectors", **chosen)


@pytest.mark.parametrize("kind", VERBS)
def test_the_main_verb_is_found(nlp, kind):
    def is_right(marked):
        doc = nlp(marked.replace("*", ""))
        verb = doc.char_span(marked.index("*") - 1, marked.index("*"), alignment_mode="expand")[0]
        return (verb.pos_, verb.dep_) == ("VERB", "ROOT")

    assert len(wrong := [text for text in VERBS[kind] if not is_right(text)]) <= 1, wrong


def test_an_opening_phrase_leaves_the_subject_alone(nlp):
    wrong = [text for text, subject in OPENINGS if subject not in map(str, nlp(text).noun_chunks)]
    assert len(wrong) <= 1, wrong


def test_a_headlines_verb_is_no_part_of_a_name(nlp):
    assert nlp("Delta Partners Invests in Wind Power").ents[0].text == "Delta Partners"


def test_well_known_companies_are_organisations(nlp):
    for company in COMPANIES.split():
        for doc in nlp.pipe(frame.format(company) for frame in FRAMES):
            assert (company, "ORG") in [(span.text, span.label_) for span in doc.ents]
