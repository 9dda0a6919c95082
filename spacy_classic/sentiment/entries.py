"""The English entries that we add to VADER's lexicon, or rate otherwise.

The values are model-labelled, on VADER's scale from -4 to 4. The lists are written as in
english.py.
"""

from .english import terms, valued

# These count only when they are denied, and then keep their sign: nothing matches the thing.
_COMPARED = """had/seen/find/found/tasted/met/eaten a {0}, had/seen/tasted/be/been {0},
    ask/asked for {0}, ask/asked for a {0}"""
UNMATCHED = valued(
    {3.0: _COMPARED.format("better/nicer/happier/easier/simpler"), -3.0: _COMPARED.format("worse")}
)

# Praise that begins with a negator, which goes on over "or"
DENIALS = valued({1.3: "no problem/problems/complaints/worries/regrets/issues/trouble"})

# Expected things, which count only when they are denied
IF_NEGATED = valued(
    {
        2.2: """work/works/worked/working, function/functions, fit/fits, last/lasts, respond,
            deliver/delivers, again, worth, enough, sense, buy, bother, point, reason, excuse,
            answer, load, open, start, connect"""
    }
)

ENTRIES = valued(
    {
        3.0: """second to none, to die for, out of this world, top notch, top-notch, first-rate,
            first rate, must-see, must-read, must-have, must see, five/5 stars, mind-blowing,
            blew me away, blown away, the bomb, over the moon, like a charm, flawless,
            stunning, breathtaking, masterful, phenomenal, exquisite, stellar, sublime""",
        2.2: """can't/cannot/cant wait, can not wait, can't/cannot beat, can't/cannot go wrong,
            can't/cannot get enough, can't/cannot say enough, can't/cannot speak highly enough,
            don't miss, look/looks/looking
            forward, well done/made/written/built, well-done, well-made, well-written, thumbs up,
            spot on, high quality, high-quality, kick/kicks ass, badass, user-friendly, stress-free,
            trouble-free, hassle-free, pain-free, worth it, worth every, way to go, thank god,
            stand/stands/stood out, pay/pays/paid off, tasty, crisp, sleek, sturdy, reliable,
            attentive, intuitive, gripping, riveting, witty, memorable, flavorful, seamless""",
        1.3: """affordable, durable, fast, quick, handy,
            convenient, cozy, roomy, spacious, lightweight, smooth, responsive, decent, thorough,
            accurate, works, stylish, unique""",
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

# VADER's raters saw each word alone. These are rated as they are mostly used.
ENTRIES |= valued(
    {
        3.0: """incredible, spectacular, exceptional, extraordinary, flawlessly, unbeatable,
            superbly, unsurpassed, impeccable, terrific, gem, godsend, lifesaver, life saver, a
            breeze, a steal, a snap, a keeper, highly recommend/recommended, exceeded/exceeds my
            expectations, exceeded/exceeds expectations, crystal clear, rock solid""",
        2.2: """recommend/recommends/recommended, bargain, remarkable, nifty, slick, effortless,
            effortlessly, ergonomic, versatile, dependable, painless, painlessly, foolproof, vivid,
            vibrant, pristine, polished, ingenious, compelling, engrossing, poignant, heartfelt,
            well designed/constructed/thought, well-designed, well-built, easy, comfortable, comfy,
            seamlessly, does the job, did/does the trick, second nature, scrumptious, courteous""",
        1.3: """solid, compact, inexpensive, reasonable, reasonably priced, simple, sharp, speedy,
            quickly, smoothly, straightforward, economical, rugged, snappy, quiet, stable, portable,
            plenty, ample, promptly, prompt, a plus, light weight, powerful, sturdier, faster,
            quicker, crisper, sharper, informative, knowledgeable, authentic, fresh""",
        0.7: "help/helps/helped/helping, support, free, clear, certain, sure, yes, top, well",
        -1.2: """awkward, tricky, finicky, fiddly, heavy, slowly, limited, limitation/limitations,
            cheaply, scratch/scratches/scratched, dent/dented, wobbly, loose, static,
            outdated, obsolete, overkill, quirk/quirks, chewy, watery, pricy, costly, noise,
            hiss, delay/delays/delayed, con/cons, gripe/gripes, caveat, shortcoming/shortcomings,
            had/have to return/replace/restart/reboot/reset, sent/send/sending it back,
            returned/returning it/this""",
        -2.2: """hassle, blurry, grainy, sluggish, cumbersome, flaw/flaws/flawed, stuck,
            inconsistent, substandard, subpar, sub-par, unresponsive, unstable, unintuitive,
            counterintuitive, incompatible, inaccurate, inconvenient, tinny, muffled, distorted,
            garbled, choppy, glitchy, leaky, cheaply made, poorly,
            malfunction/malfunctions/malfunctioned, overheat/overheats/overheated, lock/locks/locked
            up, freezes, froze, fell off, wore/wears out, gave out, overcooked, undercooked, rancid,
            unhelpful, unprofessional, dismissive, incoherent, contrived, lifeless, tiresome, trite,
            insipid, lackluster, nuisance, headache/headaches, a pain, sucks, suck, sucked, stinks,
            beware, avoid it/this""",
        -3.0: """nightmare, garbage, unacceptable, horrendous, appalling, dead on arrival,
            don't/dont buy/bother, do not buy/bother, paperweight, worthless, useless""",
    }
)

# Things and doings that imply no opinion by their name alone
NEUTRAL = terms(
    """alarm/alarms, play/plays/played/playing, legal, legally, security, securities, party/parties,
    thought, known, united, kinds, sort/sorts, power, amazon, want/wants/wanted, ordered, following,
    values, health, salad, dessert, waitress, hand/hands, certainly, interests, common, decided,
    cut/cuts/cutting, create/creates/created/creating, creation, allow/allows/allowed, kept,
    block/blocks, begin/begins/began, share/shares/shared/sharing, increase/increased, link, lower,
    anti, resolution, ability, heart, solution, giving, credit/credits, l, natural, chance, energy,
    charge/charges/charged/charging, alone, prepared, pressure, names, growing, god, feeling,
    shoot, shutter, clearly, entertainment, drop, ram, default, processor, email, reply, flies,
    issued, holiday/holidays, festival, vitamin, justices, respectively, brightness, attachment,
    pause, screws, nuts, plains, waits, number, matter/matters, join, grant/grants, board, focused,
    hard drive/drives/disk/disks, hard-drive, cheaper, means, original, lay, lie down,
    treating, treated, optical, dynamic, asset/assets, profit, extend/extends,
    cause/causes/caused/causing, goods, visitors, novels, comic, despite, provide/providing"""
)
# Who someone is, is no opinion of them, whatever company the word keeps in texts.
NEUTRAL += terms(
    """black/blacks, white/whites, gay/gays, lesbian/lesbians, homosexual/homosexuals,
    homosexuality, heterosexual, bisexual, transgender, queer, immigrant/immigrants,
    migrant/migrants, refugee/refugees, foreigner/foreigners, atheist/atheists, feminist/feminists,
    elderly, disabled, deaf, autistic, ethnic, racial, religious, male/males, female/females,
    police, policeman/policemen"""
)
# These carry an opinion only as nouns: "a real treat", but "we treat the water".
NOUNS_ONLY = terms("treat/treats, blast, champ, plus, drag, dud")
ENTRIES |= valued({2.2: "treat, blast, champ", 1.3: "plus", -2.2: "drag, dud"})
# Complaints where they happen again and again. More are learned from plain text.
MISHAPS = terms(
    """disconnect, reboot, restart, reset, freeze, buffer, skip, jam, beep, drop, stall, stutter,
    flicker, hang, shut, pause, lock, slip, pop, cut, click, buzz, drain, unpair, glitch, tip"""
)
