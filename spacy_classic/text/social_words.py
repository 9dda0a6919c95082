"""What the social-media tokenizer keeps whole, and the acronyms that it spells out."""

import re

_PICTURE = "[\u2190-\u21ff\u2300-\u23ff\u25a0-\u27bf\u2b00-\u2bff©®‼⁉\U0001f000-\U0001faff]"
_STYLED = f"{_PICTURE}[\ufe0e\ufe0f\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f]*"
LETTER = "[\\w\u0300-\u036f\u0900-\u0dff\u0e31-\u0e4e]"  # with the marks that \w leaves out
_IN_URL = r"[^\s<>\"()“”«»—…\U0001f000-\U0001faff]"
UNSPACED = (
    "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"  # Thai, Han and others
)
_URL_START = r"(?i:https?://|\b(?:s?ftps?|file|git|ssh|s3|wss?)://|\bwww\.)"
KINDS = {
    "url": rf"{_URL_START}(?:{_IN_URL}|\({_IN_URL}{{0,200}}\))+(?<![.,;:!?'’”\]])",
    "email": r"(?<![\w.+-])(?:\w{1,9}')?[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+",
    "handle": r"(?<!\w)@\w+(?:@[\w-]+(?:\.[\w-]+)+)?",
    "hashtag": rf"(?<![&\w])[#＃](?=\d{{0,50}}[^\W\d]){LETTER}+|[#][^\W\d]{LETTER}{{2,}}",
    "cashtag": r"(?<!\w)\$[A-Z]{1,6}\b",
    "entity": r"&[#]?\w{2,8};",
    "date": r"(?<![\w/.-])(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d))(?!\w)",
    "time": r"(?<![\w:])\d\d?:\d\d(?::\d\d)?(?!\d)",
    "emoji": f"[\U0001f1e6-\U0001f1ff]{{2}}|[0-9#*]\ufe0f?\u20e3|{_STYLED}(?:\u200d{_STYLED})*",
    "emoticon": r"""(?:
        (?:(?<![^\s])[>}3O0])?[:;=]['"]?[-^o]?(?:\)+|\(+|[\]\[}{|*@$]|[/\\](?!/))(?![\w/\\])
        | (?:(?<![^\s])>)?[:;=]['"]?[-^]?(?:D+|[Pp]+|[OoSs])(?!\w) | (?<!\w):-?3(?!\w)
        | (?<![^\s])(?:[()\[\]][-']?[:;=]|[xX]-?D+|D:|[8B]-[)D]|\\o/)(?![\w(])
        | (?<!\d)</?3+(?!\d) | (?<!\w)[-^>oOT;*][_.]{1,8}[-^<oOT;*](?!\w) | \^\^+ | ¯\\_\(ツ\)_/¯
    )""",
}
WHOLE = re.compile("|".join(f"(?P<{kind}>{rule})" for kind, rule in KINDS.items()), re.VERBOSE)
# spaCy takes marks off a stretch one by one, in quadratic time, so it gets this many at once.
_MARK = f"(?:_|(?!{LETTER}).)"
FEW_MARKS = re.compile(f"(?:(?:(?!_){LETTER})*+(?:{_MARK}|\\Z)){{1,50}}", re.DOTALL)

_ENGLISH = """afaik=as far as i know, asap=as soon as possible, b4=before,
bday=birthday, bf=boyfriend, bff=best friend forever, brb=be right back, btw=by the way,
cuz=because, dm=direct message, fb=facebook, ffs=for fuck's sake, fml=fuck my life,
fomo=fear of missing out, ftw=for the win, fwiw=for what it's worth, fyi=for your information,
gf=girlfriend, gr8=great, gtg=got to go, h8=hate, hbd=happy birthday, idc=i don't care,
idk=i don't know, iirc=if i remember correctly, ikr=i know right, ily=i love you,
imho=in my humble opinion, imo=in my opinion, irl=in real life, jk=just kidding, l8r=later,
lmao=laughing my ass off, lmk=let me know, lol=laughing out loud, luv=love, ngl=not going to lie,
np=no problem, nvm=never mind, omg=oh my god, omw=on my way, pls=please, plz=please, ppl=people,
rn=right now, rofl=rolling on the floor laughing, rt=retweet, smh=shaking my head, sry=sorry,
srsly=seriously, tbh=to be honest, tho=though, thx=thanks, tmi=too much information,
tmrw=tomorrow, ttyl=talk to you later, ty=thank you, u=you, ur=your, w/=with, w/o=without,
b/c=because, wtf=what the fuck, wth=what the hell, yolo=you only live once, 2day=today,
2nite=tonight"""
ACRONYMS = {"en": dict(entry.strip().split("=") for entry in _ENGLISH.split(","))}
