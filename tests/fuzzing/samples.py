"""Small files of the formats that assets/demo has none of."""

WORDNET = {
    "data.noun": """  1 A licence
001 15 n 02 port 0 harbor 0 001 @ 003 n 0000 | a place where ships dock; "the ferry left port"
002 13 n 02 port 1 port_wine 0 001 + 001 v 0101 | sweet wine
003 15 n 01 place 0 001 ~ 001 n 0000 | a point in space
""",
    "index.noun": """harbor n 1 1 @ 1 0 001
place n 1 1 ~ 1 0 003
port n 2 2 @ + 2 1 001 002
port_wine n 1 0 1 0 002
""",
    "data.verb": "001 38 v 02 leave 0 go_away 0 000 01 + 02 00 | go from a place\n",
    "index.verb": "go_away v 1 0 1 0 001\nleave v 1 0 1 1 001\n",
    "data.adj": """001 00 a 01 old(a) 0 001 & 002 a 0000 | of great age
002 00 s 01 aged 0 001 & 001 a 0000 | advanced in years
""",
    "index.adj": "aged a 1 1 & 1 0 002\nold a 1 1 & 1 1 001\n",
    "data.adv": "001 02 r 01 well 0 000 | in a good way\n",
    "index.adv": "well r 1 0 1 0 001\n",
    "noun.exc": "portes port\n",
    "verb.exc": "left leave\n",
    "adj.exc": "elder old\n",
    "adv.exc": "better well\n",
    "cntlist.rev": "port%1:15:00:: 1 5\nleave%2:38:00:: 1 9\n",
}

FILES = {
    "ports.text": "Cork has a port.\nSo has Hull.\n\nLeeds has none.\n",
    "words.vec": "2 2\nport 0.5 -1e-2\nboat 1 2\n",
    "words.bin": "2 2\nport aaaAbbbA\nboat cccAdddA\n",
    "pairs.txt": "a,b,rating\nport,boat,7.5\nport,sea,3\n",
    "questions.txt": ": first\nport boat sea car\n",
    "a.v4_gold_conll": """#begin document (a); part 000
a 0 0 Anna NNP * - - - Tom * (1)
a 0 1 saw VBD * - - - Tom * -
a 0 2 her PRP$ * - - - Tom * (2|(1)
a 0 3 boat NN * - - - Tom * 2)

a 0 0 It PRP * - - - Ada * (2)
#end document
""",
    "gap-a.tsv": """\
ID\tText\tPronoun\tPronoun-offset\tA\tA-offset\tA-coref\tB\tB-offset\tB-coref
a-1\tAnna met Ada before she left.\tshe\t20\tAnna\t0\tTRUE\tAda\t9\tFALSE
""",
    "br-a01": """<contextfile concordance=brown>
<context filename=br-a01 paras=yes>
<s snum=1>
<wf cmd=ignore pos=DT>The</wf>
<wf cmd=done pos=NN lemma=port_wine wnsn=1 lexsn=1:13:00::;1:13:01::>port_wine</wf>
<punc>.</punc>
</s>
</context>
</contextfile>
""",
    "a.data.xml": """<?xml version="1.0" encoding="UTF-8" ?>
<corpus><text id="d0"><sentence id="d0.s0">
<wf lemma="the" pos="DET">The</wf>
<instance id="d0.s0.t0" lemma="port" pos="NOUN">port</instance>
</sentence></text></corpus>
""",
    "a.gold.key.txt": "d0.s0.t0 port%1:15:00:: port%1:13:01::\n",
    "words.conllu": """# newdoc id = a
# text = Don't go
1-2\tDon't\t_\t_\t_\t_\t_\t_\t_\t_
1\tDo\tdo\tAUX\tVB\tMood=Imp|VerbForm=Fin\t3\taux\t3:aux\t_
2\tn't\tnot\tPART\tRB\tPolarity=Neg\t3\tadvmod\t_\t_
3\tgo\tgo\tVERB\tVB\tVerbForm=Inf\t0\troot\t_\tSpaceAfter=No
3.1\tgo\t_\t_\t_\t_\t_\t_\t3:conj\t_
""",
    "plus.conllup": """# global.columns = ID FORM UPOS HEAD DEPREL MISC X:NE
# global.Entity = etype-GRP-head
1\tAnna\tPROPN\t2\tnsubj\tEntity=(person-1[1/2]-1)\tB-PER
2\tleft\tVERB\t0\troot\tEntity=(event-2-1|Bridge=1<2\tO
2.1\tshe\t_\t_\t_\tEntity=(person-1[2/2]-1)2)\t_
""",
    "spans.conllup": "# global.columns = ID FORM XPOS NE\n1\tAnna\tNNP\tB-PER\n2\tleft\tVBD\tO\n",
    "2003.conll": """-DOCSTART- -X- -X- O

Anna NNP B-NP B-PER
left VBD B-VP O
New NNP B-NP B-LOC
York NNP I-NP I-LOC
""",
    "table.iob": "sentence,word,pos,tag\n1,Anna,PROPN,U-PER\n1,left,VERB,O\n2,Cork,PROPN,_\n",
    "tools.jsonl": """\
{"text": "Anna left", "spans": [{"start": 0, "end": 4, "label": "PER", "text": "Anna"}], \
"tokens": [{"start": 0, "end": 4}], "answer": "accept", "unknown": [[5, 9]]}
{"data": {"text": "Anna left"}, "annotations": [{"result": [{"value": \
{"start": 0, "end": 4, "labels": ["PER"]}}]}]}
{"text": "Anna left", "label": "[[0, 4, \\"PER\\"]]"}
""",
    "list.json": '[\n["Anna left", {"entities": [[0, 4, "PER"]]}],\n{"text": "Cork"}\n]\n',
    "labels.jsonl": """{"text": "Good", "label": ["yes", 1], "stars": 5}
{"text": "Bad", "label": {"yes": 0, "no": 1}}
""",
    "labels.tsv": 'A title\ntext\tlabel\n"Good\nboat"\tyes\n"Bad\tno\n',
    "model.arpa": """\\data\\
ngram 1=4
ngram 2=2
ngram 3=1

\\1-grams:
-1\t<unk>
-99\t<s>\t-0.3
-0.5\t</s>
-0.4\tport\t-0.2

\\2-grams:
-0.1\t<s> port\t-0.1
-0.2\tport </s>

\\3-grams:
-0.05\t<s> port </s>

\\end\\
""",
    "terms.csv": "source,target\nport,port de mer\nthe old man,le vieux\n",
    "counted.jsonl": """\
{"term": "port", "sense": "harbour", "definition": "for ships", "count": 3, "examples": ["A port"]}
{"term": "port", "sense": "wine", "definition": "a sweet wine"}
""",
    "vader.txt": "good\t1.9\t0.9\t[2, 1]\nbad\t-2.5\t0.6\t[-3, -2]\n:)\t2\nnot bad\t1\n",
    "nrc.csv": "word,positive,negative,joy\ngood,1,0,1\nbad,0,1,0\n",
    "emotions.txt": "good\tjoy\t1\ngood\tpositive\t1\nbad\tanger\t0\n",
    "mpqa.tff": "type=weaksubj len=1 word1=bad priorpolarity=negative\n"
    "type=strongsubj len=1 word1=good priorpolarity=positive\n",
    "positive-words.txt": "; A comment\ngood\nfine\n",
    "notes.md": "# Ports\n\nCork has a port, as has Hull.\nThe ferry leaves the port of Cork.\n",
    "notes.jsonl": '{"text": "Cork has a port.", "id": 1}\n{"text": "Leeds has none."}\n',
    "queries.tsv": "id\ttext\nq1\tthe port\nq2\ta boat\n",
    "queries.csv": "id,question\nq1,Who left?\nq2,When?\n",
    "run.trec": "q1 Q0 a 1 2.5 ours\nq1 Q0 b 2 1e-2 ours\nq2 Q0 a 1 -3 ours\n",
    "qrels": "q1 0 a 1\nq1 0 b 2\nq2 0 a -1\n",
    "qrels.tsv": "query-id\tcorpus-id\tscore\nq1\ta\t1\nq1\tb\t0\n",
    "squad.json": """{
"data": [{"title": "A", "paragraphs": [{"context": "Anna left Cork.", "qas": [
  {"id": "1", "question": "Who left?", "answers": [{"text": "Anna", "answer_start": 0}]},
  {"id": "2", "question": "Why?", "answers": [], "is_impossible": true}]}]}]}
""",
    "asked.jsonl": """\
{"question": "Who?", "context": "Anna left", "answers": {"text": ["Anna"], "answer_start": [0]}}
{"question": "When?", "context": "In 1998", "answers": [1998]}
""",
    "asked.csv": "question,context,answer\nWho left?,Anna left Cork.,Anna\nWhy?,Anna left.,\n",
    "rated.tsv": "text\ttarget\tlabel\nA boat\tA ship\t4.5\nA boat\tA cat\t0.25\n",
    "facts.nt": r"""<http://x/Cork> <http://x#population> "224000"^^<http://x/integer> .
<http://x/Cork> <http://x#label> "Corcaigh \u00e9 \"a\""@ga .
_:b1 <http://x/near> <http://x/New%20York> . # A comment
""",
    "tags.csv": 'word,tags\nthe,DT\nport,"NN, VB"\n",",","\n',
}

FILES["interpolated.arpa"] = "iARPA\n\n" + FILES["model.arpa"].replace("<unk>", "<UNK>")


def write(folder):
    for name, text in (WORDNET | FILES).items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder
