"""Which child heads each phrase of the Penn Treebank, after Magerman (1995) and Collins (1999).

heads.py describes the notation.
"""

_NOMINAL = (
    "right NN|NNP|NNPS|NNS|NX|NML|POS|JJR; left NP|PRP; right $|ADJP|PRN; right CD; "
    "right JJ|JJS|RB|QP; right"
)

PENN = {
    "ADJP": "left NNS QP NN $ JJ VBN VBG ADJP JJR ADVP NP JJS DT FW RBR RBS SBAR RB",
    "ADVP": "right RB RBR RBS FW ADVP TO CD JJR JJ IN NP JJS NN",
    "CONJP": "right CC RB IN",
    "FRAG": "right",
    "LST": "right LS :",
    "NAC": "left NN NNS NNP NNPS NP NAC EX $ CD QP PRP VBG JJ JJS JJR ADJP FW",
    "NML": _NOMINAL,
    "NP": _NOMINAL,
    "NX": _NOMINAL,
    "PP": "left IN|TO VBG VBN RP FW PP",
    "PRT": "right RP",
    "QP": "left $; right CD; left IN NNS NN JJ RB DT QP JJR JJS",
    "RRC": "right VP NP ADVP ADJP PP",
    "S": "left TO VP S SBAR ADJP UCP NP",
    "SBAR": "left WHNP WHPP WHADVP WHADJP IN DT S SQ SINV SBAR FRAG",
    "SBARQ": "left SQ S SINV SBARQ FRAG",
    "SINV": "left VBZ VBD VBP VB MD VP S SINV ADJP NP",
    "SQ": "left VBZ VBD VBP VB MD VP SQ",
    "UCP": "right",
    "VP": "left TO VBD VBN MD VBZ VB VBG VBP VP ADJP NN NNS NP",
    "WHADJP": "left CC WRB JJ ADJP",
    "WHADVP": "right CC WRB",
    "WHNP": "left WDT WP WP$ WHADJP WHPP WHNP",
    "WHPP": "right IN TO FW",
}
