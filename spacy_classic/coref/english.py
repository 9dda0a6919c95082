"""The English words that tell who or what a mention is."""

# Each class of pronoun: its number and gender, and its subject, object, possessive, reflexive forms
PRONOUNS = {
    "I": ("one", "", "i", "me", "my mine", "myself"),
    "you": ("", "", "you thou ye", "thee", "your yours thy thine", "yourself yourselves thyself"),
    "he": ("one", "he", "he", "him", "his", "himself"),
    "she": ("one", "she", "she", "her", "hers", "herself"),
    "it": ("one", "it", "it", "", "its", "itself"),
    "we": ("many", "", "we", "us 's", "our ours", "ourselves"),
    "they": ("many", "", "they", "them 'em", "their theirs", "themselves"),
    "this": ("one", "it", "this that here there", "", "", ""),
    "these": ("many", "", "these those both", "", "", ""),
}
GENDERED = {
    "he": """mr mr. sir lord master monsieur herr don man boy gentleman father papa dad son brother
        husband uncle nephew grandfather king prince duke earl count baron squire emperor fellow lad
        guy chap actor monk priest boyfriend captain colonel""",
    "she": """mrs mrs. ms ms. miss madam madame mademoiselle ma'am lady dame woman girl mother mamma
        mama mom mum daughter sister wife aunt niece grandmother queen princess duchess countess
        empress mistress maid widow actress nun girlfriend lass""",
}
# Common first names, which count only with a capital
NAMES = {
    "he": """aaron adam ahmed alan albert alexander alfred ali andrew anthony antonio arthur ben
        benjamin bill bob brian bruce carl carlos charles charlie christopher dan daniel dave
        david dennis dick donald douglas edward eric ethan francis frank fred frederick gary
        george greg hans harold harry henry howard hugh ian isaac ivan jack jacob james jason
        jeff jim jimmy joe john johnny jonathan jose joseph joshua juan keith ken kevin larry
        liam louis luke mark martin matt matthew michael mike mohammed muhammad nathan
        nicholas nick noah oliver omar patrick paul peter philip pierre ralph richard robert
        roger ronald ryan sam samuel scott sean simon stephen steve steven ted thomas tim
        timothy tom tommy tony victor walter will william""",
    "she": """aisha alice amanda amy angela ann anna anne barbara beth betty carol caroline
        catherine charlotte christine claire clara deborah diana donna dorothy edith eleanor
        elena elizabeth ellen emily emma esther eva fatima grace hannah harriet helen isabel
        isabella jane janet jennifer jenny jessica jill joan judith julia julie karen kate
        katherine laura lily linda lisa louise lucy maggie margaret maria marie martha mary
        megan michelle molly nancy natalie nora olivia patricia priya rachel rebecca rose ruth
        sally sandra sara sarah sophia sophie sue susan victoria""",
}
IN_NAMES = "of for and the de del della di du da van von der den la le bin al el upon on"
DEFINITE = "the this that these those my your his her its our their"
INDEFINITE = "a an some any no every each another one many several"
SAYING = """say said says ask asked asks reply replied cry cried answer answered exclaimed whispered
    shouted added continued returned remarked observed told thought called muttered repeated"""
# Without a parse, a mention's head is the word before the first of these.
AFTER_HEAD = "of in on at with for from to by who whom which that whose where , ( 's '"
OPENING_QUOTES, CLOSING_QUOTES, QUOTES = "“ `` «", "” '' »", '"'

# What the words of a noun phrase before its head do, in UD's labels and in spaCy's English ones
MODIFIERS = """det det:predet predet amod compound nummod poss nmod:poss nmod:desc nmod quantmod
    flat goeswith"""
ROLES = {
    "subject": "nsubj nsubj:pass nsubjpass nsubj:outer csubj",
    "object": "obj dobj iobj dative",
    "oblique": "obl pobj nmod obl:agent obl:unmarked obl:tmod obl:npmod npadvmod nmod:unmarked",
    "possessor": "nmod:poss poss",
    "modifier": "compound flat amod nummod det nmod:desc",
    "conjunct": "conj",
    "apposition": "appos",
    "predicate": "ROOT attr ccomp xcomp oprd advcl parataxis",
    "expletive": "expl",
    "called": "vocative",
}
