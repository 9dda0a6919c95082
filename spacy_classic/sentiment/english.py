"""The English words that the rules know, and the entries that we add to the lexicon.

The values are model-labelled, on VADER's scale from -4 to 4. In the lists, commas part the entries
and "a/b" stands for either word.
"""

from itertools import product


def _terms(text: str) -> list[str]:
    choices = ([word.split("/") for word in entry.split()] for entry in text.split(","))
    return [" ".join(words) for entry in choices for words in product(*entry) if words]


def _valued(lists: dict[float, str]) -> dict[str, float]:
    return {term: value for value, text in lists.items() for term in _terms(text)}


_AUXILIARIES = "ai are ca could dare did does do had has have is might must need sha should was"
_SUBJECTS = "nobody/nothing/none/neither/noone {0}, no/not one {0}, not a single {0}"
REACHES = _valued({2: _SUBJECTS.format(""), 3: _SUBJECTS.format("of/on/in/about/at/from")})
NEGATORS = (
    *REACHES,
    *(f"{verb}{end}" for verb in f"{_AUXILIARIES} were wo would".split() for end in ("n't", "nt")),
    *_terms(
        """not, n't, nt, no, never, cannot, nowhere, nor,
        barely, hardly, scarcely, rarely, seldom, non-, far from, anything but, less than,
        no longer, by no means, instead of, rather than, the least, zero"""
    ),
)
# A negator before these is meant for what follows.
BELIEFS = _terms("think, believe, say, call, consider, find, feel, seem, sure")
# After a negator these cancel it: "never fails to impress", "not without charm".
REVERSERS = _terms(
    """without, fail/fails/failed/failing to, lack/lacks/lacked/lacking, lack of, devoid/free of,
    absence of, hard/difficult/impossible/unable to, refuse/refuses/refused to, cease/ceases to,
    stop/stops/stopped, prevent/prevents/prevented, reduce/reduces/reduced"""
)
INTENSIFIERS = _valued(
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
CONTRASTS = _terms("but, however, yet, nevertheless, nonetheless")
CONCESSIONS = _terms("although, though, despite, in spite of, even though/if, albeit")
HYPOTHETICALS = _terms(
    """if, unless, whether, should, would, could, might, supposed/meant to, supposedly,
    try/tries/tried/trying to, expect/expects/expected/expecting"""
)
CLAUSE_OPENERS = _terms("and, because, since, when, while, which, who, until, except, so that")
ALTERNATIVES = ["or"]  # a negation goes on over this
EXCESS = ["too"]

# These carry an opinion only as verbs, which the words before them show.
VERBS = ["like"]
BEFORE_VERBS = _terms(
    "i, we, you, u, they, do, did, to, will, 'll, also, still, kids, people, both, all"
)
BEFORE_VERBS += _terms("no i/we/you/they")

# Fixed phrases in which a rule's word, or an entry, means something else
PLAIN = _terms(
    """not only/just, nothing/all but, but also, no matter/wonder/doubt/less, without doubt,
    without a doubt, or not, why not, can't/cannot/couldn't help/believe/stop/deny, as well, so far,
    nothing short of, not to mention, would/'d like, last but not least, good morning/night/bye,
    pretty much, supreme court, united states, great britain, best buy, well as, oh well, me too,
    no it/this/that/the, not surprisingly, isn't/wasn't it/this/he/she, aren't/weren't they/you,
    who doesn't/wouldn't"""
)

# These count only when they are denied, and then keep their sign: nothing matches the thing.
_COMPARED = """had/seen/find/found/tasted/met/eaten a {0}, had/seen/tasted/be/been {0},
    ask/asked for {0}, ask/asked for a {0}"""
UNMATCHED = _valued(
    {3.0: _COMPARED.format("better/nicer/happier"), -3.0: _COMPARED.format("worse")}
)

# Expected things, which count only when they are denied
IF_NEGATED = _valued(
    {
        2.2: """work/works/worked/working, function/functions, fit/fits, last/lasts, respond,
            deliver/delivers, again, worth, enough, sense, buy, bother, point, reason, excuse,
            answer, load, open, start, connect"""
    }
)

ENTRIES = _valued(
    {
        3.0: """second to none, to die for, out of this world, top notch, top-notch, first-rate,
            first rate, must-see, must-read, must-have, must see, five/5 stars, mind-blowing,
            blew me away, blown away, the bomb, over the moon, like a charm, flawless,
            stunning, breathtaking, masterful, phenomenal, exquisite, stellar, sublime""",
        2.2: """can't/cannot/cant wait, can not wait, can't/cannot beat, can't/cannot go wrong,
            can't/cannot get enough, can't/cannot recommend/praise/thank it/this/them/you enough,
            don't miss, look/looks/looking
            forward, well done/made/written/built, well-done, well-made, well-written, thumbs up,
            spot on, high quality, high-quality, kick/kicks ass, badass, user-friendly, stress-free,
            trouble-free, hassle-free, pain-free, worth it, worth every, way to go, thank god,
            stand/stands/stood out, pay/pays/paid off, tasty, crisp, sleek, sturdy, reliable,
            attentive, intuitive, gripping, riveting, witty, memorable, flavorful, seamless""",
        1.3: """no problem/problems/complaints/worries, affordable, durable, fast, quick, handy,
            convenient, cozy, roomy, spacious, lightweight, smooth, responsive, decent, thorough,
            accurate, works, stylish, unique, original""",
        -1.2: """too, slow/slower, expensive, pricey, loud, noisy, bulky, cramped, crowded, dated,
            predictable, forgettable, so-so, uneven, plain, cold, greasy, soggy, salty, stale, wait,
            issue/issues, bug/bugs, glitch/glitches, refund, downside, drawback/drawbacks, lag""",
        -2.2: """overpriced, overrated, flimsy, clunky, buggy, laggy, bland, tasteless, mediocre,
            tedious, pretentious, shoddy, sloppy, defective, faulty, unusable, unreliable, junk,
            let down, letdown, let me/us down, fall/falls/fell flat/apart/short, broke down,
            stop/stops/stopped/quit working, thumbs down, sick of, fed up, low quality, low-quality,
            can't/cannot/couldn't stand, stay away, oh no, yeah right, could have been better,
            take/takes/took forever, a joke, passed away, laid off, one/1 star,
            much to be desired""",
        -3.0: """waste of time/money, rip off, rip-off, ripoff, ripped off, never again, inedible,
            piece of junk/crap/shit, save your money,
            abysmal, atrocious, unwatchable""",
    }
)
ENTRIES |= {f"{n}/10": (n - 5.5) * 0.6 for n in range(11)}
