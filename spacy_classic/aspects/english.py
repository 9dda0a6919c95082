"""The English words that the rules for aspects know."""

from ..sentiment import terms, valued
from .targets import Grammar

HOLDERS = terms(
    """i, me, we, you, he, she, people, person, everyone, everybody, anyone, someone, somebody,
    nobody, guy, friend, wife, husband, son, daughter, kid, child, family, mom, dad, mother, father,
    boyfriend, girlfriend, grandson, granddaughter, sister, brother"""
)
TIMES = terms(
    """time, day, night, week, month, year, hour, minute, second, moment, morning, evening,
    afternoon, today, yesterday, tomorrow, tonight, weekend, while, christmas, xmas, birthday,
    holiday, thanksgiving, january, february, march, april, may, june, july, august, september,
    october, november, december, monday, tuesday, wednesday, thursday, friday, saturday, sunday,
    prime/mother/father/valentine day, black friday, cyber monday"""
)
SELLERS = terms("amazon, amazon.com, ebay, walmart, costco, etsy, aliexpress")
# "A good choice" is said of a thing, and is none itself.
VERDICTS = terms(
    """choice, buy, purchase, investment, decision, move, job, addition, experience, result, gift,
    recommendation, solution, condition, shape, luck, success, improvement, surprise, downside"""
)
VAGUE = frozenset(
    terms(
        """thing, stuff, something, anything, everything, nothing, one, lot, bit, kind, sort, type,
        way, part, side, end, fact, reason, point, case, matter, idea, example, course, couple,
        number, amount, rest, bunch, ton, deal, review, opinion, star, thank, problem, issue,
        complaint, pro, con, etc, etc., e.g., i.e., lol, item, piece, money, cash, buck, dollar,
        ability, help, feeling, other, plenty"""
    )
).union(HOLDERS, TIMES, SELLERS, VERDICTS)
GRAMMAR = Grammar(
    holders=frozenset(HOLDERS),
    about=frozenset(["with", "about", "by", "of"]),
    negators=frozenset(["not", "n't", "never"]),
    manners=frozenset(
        terms("look, sound, feel, taste, smell, work, fit, use, install, set, navigate")
    ),
    scales=valued(
        {
            1: "high, long, big, large, huge, wide, steep, massive, generous, extensive",
            -1: "low, short, small, tiny, little, narrow, cheap, minimal, meager, skimpy",
        }
    ),
    wanted=valued(
        {
            1: """portion, serving, quality, life, battery, selection, variety, choice, range,
                screen, display, capacity, storage, memory, resolution, speed, volume, signal, menu,
                list, space, room, table, seat, bed, dish, plate, slice, cord, cable, warranty,
                button""",
            -1: """price, cost, bill, fee, tag, wait, line, queue, delay, lag, noise, latency,
                weight, footprint""",
        }
    ),
)
# The words of each entry name the same aspect.
SYNONYMS = [
    terms(entry)
    for entry in """price, cost, pricing; picture, photo, pic, image, photograph; screen, display;
        sound, audio, sound quality, audio quality; picture quality, image quality, photo quality;
        battery, battery life; setup, set up, installation, install; app, application;
        manual, instruction, documentation, user manual; remote, remote control; cable, cord;
        customer service, customer support, tech support, technical support; shipping, delivery;
        packaging, package; headphone, earphone, earbud; mic, microphone; tv, television;
        phone, cellphone, smartphone; device, unit, gadget; color, colour; flavor, flavour, taste;
        look, appearance, styling; waiter, waitress, waitstaff, wait staff; staff, employee;
        atmosphere, ambience, ambiance, vibe; decor, décor, decoration; portion, serving;
        appetizer, starter; drink, beverage; bathroom, restroom, toilet; movie, film;
        plot, story, storyline""".split(";")  # noqa: SIM905
]
