"""The English words that tell who speaks."""

# Each stem stands for its forms in -s, -d, -ed and -ing too.
SAYING = """acknowledge add admit advise agree announce answer argue ask assert assure bark beg
bellow blurt call caution challenge chuckle claim comment complain concede conclude confess confide
confirm continue correct counter cry declare demand describe drawl echo enquire exclaim explain gasp
groan growl grumble grunt hiss insist inquire instruct interject interrupt laugh maintain moan
mumble murmur muse mutter note object observe offer order persist plead proclaim promise prompt
protest pursue recall remark remind repeat reply report respond resume retort return roar say scream
shout shriek sigh snap snarl sneer snort sob stammer state stress suggest tell testify tweet urge
venture wail warn whisper wonder write yell"""
IRREGULAR = """said told thought wrote began spoke cried replied snapped sobbed admitted begged
testified went put broke cut"""
# What may stand between a speaker and the verb
HELPERS = "had has have would was is then also later once only just now still merely at last"
# Words that may have a capital and are no name
NO_NAMES = """a an the this that these those his her its their my our your and but or so yet for nor
then now when while as if though although after before since until once at in on by with without
from to of into over under behind beside between across through there here what who why how where
which all some any no not nothing nobody somebody someone everybody everyone something one two both
each every neither another oh ah yes well still even only just later again meanwhile outside inside
perhaps maybe however according it they we you me him them us god lord heavens sir madam dear please
thanks ok okay monday tuesday wednesday thursday friday saturday sunday"""
PARTICLES = "de del della di du van von der den la le bin al el"
DETERMINERS = "the a an his her my their our one another"
# Heads that stand for a speaker, besides the nouns for people
VOICES = "voice other latter former first second statement report"
# A single opening mark before one of these is an apostrophe.
ELIDED = "em tis twas cause til till bout n round ere e im er ave"
