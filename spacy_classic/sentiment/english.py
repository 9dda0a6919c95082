"""The English words that the rules know.

The factors are model-labelled. In the lists, commas part the entries and "a/b" stands for either
word.
"""

from itertools import product


def terms(text: str) -> list[str]:
    """Return the entries of a list."""
    choices = ([word.split("/") for word in entry.split()] for entry in text.split(","))
    return [" ".join(words) for entry in choices for words in product(*entry) if words]


def valued(lists: dict[float, str]) -> dict[str, float]:
    """Return the entries of some lists, each with its list's number."""
    return {term: value for value, text in lists.items() for term in terms(text)}


_AUXILIARIES = "ai are ca could dare did does do had has have is might must need sha should was"
_SUBJECTS = "nobody/nothing/none/neither/noone {0}, no/not one {0}, not a single {0}"
REACHES = valued({2: _SUBJECTS.format(""), 3: _SUBJECTS.format("of/on/in/about/at/from")})
NEGATORS = (
    *REACHES,
    *(f"{verb}{end}" for verb in f"{_AUXILIARIES} were wo would".split() for end in ("n't", "nt")),
    *terms(
        """not, n't, nt, no, never, cannot, nowhere, nor,
        barely, hardly, scarcely, rarely, seldom, non-, far from, anything but, less than,
        no longer, by no means, instead of, rather than, the least, zero"""
    ),
)
# The first do not negate the second where the third follows: "can't thank the staff enough".
INABILITIES = terms("can't, cant, cannot, couldn't, couldnt, can/could not/never")
TRIBUTES = terms("recommend, praise, thank, commend, compliment, applaud, endorse")
ENOUGH = ["enough"]
# A negator before these is meant for what follows.
BELIEFS = terms("think, believe, say, call, consider, find, feel, seem, sure")
# After a negator these cancel it: "never fails to impress", "not without charm".
REVERSERS = terms(
    """without, fail/fails/failed/failing to, lack/lacks/lacked/lacking, lack of, devoid/free of,
    absence of, hard/difficult/impossible/unable to, refuse/refuses/refused to, cease/ceases to,
    stops/stopped, prevent/prevents/prevented, reduce/reduces/reduced"""
)
INTENSIFIERS = valued(
    {
        1.5: """absolutely, amazingly, awfully, perfectly, completely, deeply,
            enormously, exceedingly,
            exceptionally, extraordinarily, extremely, fucking, freaking, friggin, effing, hugely,
            immensely, incredibly, insanely, intensely, outrageously, profoundly, remarkably,
            ridiculously, super, supremely, terribly, thoroughly, totally, tremendously, utterly,
            unbelievably, wildly, damn, bloody, hella, never been/felt so/this/more,
            never seen/had such, couldn't be more, could not be more""",
        1.25: """very, really, so, such, highly, truly, most, especially, particularly, definitely,
            entirely, genuinely, greatly, quite, seriously, strongly, surprisingly, total, utter,
            absolute, complete, huge, downright, unusually, much, way, real, big, major, sheer""",
        1.1: "pretty, more, rather",
        0.7: """somewhat, fairly, kind/sort of, kinda, sorta, almost, partly, mostly, moderately,
            relatively, occasionally, sometimes, reasonably""",
        0.5: "slightly, a bit, a little, a little bit, a tad, mildly, marginally, minor, less",
    }
)
CONTRASTS = terms("but, however, yet, nevertheless, nonetheless")
CONCESSIONS = terms("although, though, despite, in spite of, even though/if, albeit")
HYPOTHETICALS = terms(
    """should, would, could, might, supposed/meant to, supposedly,
    try/tries/tried/trying to, expect/expects/expected/expecting"""
)
CONDITIONS = terms("if, unless, whether, as long as, provided that, in case")
# What is wished for is not there.
WISHES = terms(
    """wish/wished, if only, should/could have/'ve, should've, could've, should be, needs to be,
    needs/need/needed a better, could use, would have/'ve liked/preferred, would prefer,
    would be nice/nicer/better/great if/to, would have/'ve been nice/nicer/better/great,
    was/were hoping, had hoped"""
)
REQUESTS = terms("please, pls, plz, kindly, can/could/would/will you")
# At the start of a clause these ask for something to end, and so do not deny it.
PROHIBITIONS = terms("stop, quit")
REPEATERS = terms(
    """keep/keeps/kept, keep/keeps/kept on, constantly, repeatedly, continually, randomly,
    frequently, intermittently, always, often, all the time, every time, over and over"""
)
BEFORE_NOUNS = terms("a, an, what a, another, special, rare, little")
CLAUSE_OPENERS = terms("and, because, since, when, while, which, who, how, until, except, so that")
ALTERNATIVES = ["or"]  # a negation goes on over this
EXCESS = ["too"]

# These carry an opinion only as verbs, which the words before them show.
VERBS = ["like"]
BEFORE_VERBS = terms(
    "i, we, you, u, they, do, did, to, will, 'll, also, still, kids, people, both, all"
)
BEFORE_VERBS += terms("no i/we/you/they")

# Fixed phrases in which a rule's word, or an entry, means something else
PLAIN = terms(
    """not only/just, nothing/all but, but also, no matter/wonder/doubt/less, without doubt,
    without a doubt, or not, why not, can't/cannot/couldn't help/believe/stop/deny, as well, so far,
    nothing short of, not to mention, would/'d like, last but not least, good morning/night/bye,
    pretty much, supreme court, united states, great britain, best buy, well as, oh well, me too,
    no it/this/that/the, not surprisingly, isn't/wasn't it/this/he/she, aren't/weren't they/you,
    who doesn't/wouldn't, can/could not help/believe/stop/deny,
    can't/cannot/couldn't get over, can/could not get over, wish you/him/her/them, best wishes"""
)
