title: spacy-classic
description: >-
  `demo` trains small pipelines offline. `entities`, `neural`, `neural-parser`, `senses`, `coreference`, `constituency` and `translation` each train and score
  one kind of model on a public corpus. `bundle` rebuilds the English weights that ship with the package.

# Commands start Python with -P, so that they import the installed package, whose kernels are
# compiled, and not the source folder.
vars:
  ewt: assets/ud-english-ewt/en_ewt-ud
  ewt_url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-EWT/r2.16/en_ewt-ud
  uner: assets/uner-english-ewt
  uner_url: https://raw.githubusercontent.com/UniversalNER/UNER_English-EWT
  uner_train: assets/uner-english-ewt/prerelease-2022-12-02/en_ewt-ud-train.iob2
  trees: training/treebanks
  multi30k: assets/multi30k/tok
  words: training/en/word_knowledge/weights.model
  gpu_id: -1

directories: [assets, training]

assets:
  - dest: ${vars.ewt}-train.conllu
    url: ${vars.ewt_url}-train.conllu
    checksum: fa9865539033efcf99ea90f8b93d6646
  - dest: ${vars.ewt}-dev.conllu
    url: ${vars.ewt_url}-dev.conllu
    checksum: cb1da95ff28a449cb9bc286c922e15e1
  - dest: ${vars.ewt}-test.conllu
    url: ${vars.ewt_url}-test.conllu
    checksum: 01630da0129f8600ef761dbcfd18b9e2
  - dest: assets/gum/splits.md
    url: https://raw.githubusercontent.com/amir-zeldes/gum/V11.1.0/splits.md
    checksum: aa5bc72aef89cbb0d096c7483b77df2e
  - dest: assets/gum/const
    git: {repo: "https://github.com/amir-zeldes/gum", branch: V11.1.0, path: const}
    checksum: 5c5e6a05962c3eb7304085a5ea2e64ff
  - dest: assets/gum/dep
    git: {repo: "https://github.com/amir-zeldes/gum", branch: V11.1.0, path: dep}
    checksum: ce2c1af5ffa6a9c9bb00e10afdd16999
  - dest: ${vars.uner_train}
    url: ${vars.uner_url}/0c7ce0debb13a7d304da656f16309397e8ff36ef/en_ewt-ud-train.iob2
    checksum: 7e66cd6809f93fba27461f0a56a893ce
  - dest: ${vars.uner}/en_ewt-ud-dev.iob2
    url: ${vars.uner_url}/8ed072de2fd24022cc62458997fe96a8fe191ea4/en_ewt-ud-dev.iob2
    checksum: 290a1429124a66283f436694e3aa5a3a
  - dest: ${vars.uner}/en_ewt-ud-test.iob2
    url: ${vars.uner_url}/8ed072de2fd24022cc62458997fe96a8fe191ea4/en_ewt-ud-test.iob2
    checksum: e7911e98ecfa4f9a5fc2256b11900006

workflows:
  demo: [demo-convert, demo-train, demo-evaluate, demo-annotate, demo-entities, demo-trees, demo-reviews, demo-align]
  entities: [fetch, train-uner, evaluate-uner]
  neural: [fetch, train-neural, evaluate-neural]
  neural-parser: [fetch, train-neural-parser, evaluate-neural-parser]
  senses: [train-senses, evaluate-senses]
  coreference: [split-coref, train-ontogum, evaluate-ontogum]
  constituency: [fetch, split-treebanks, train-gum, evaluate-gum]
  translation: [train-multi30k, evaluate-multi30k]
  bundle:
    [fetch, learn-words, split-treebanks, gather-entities, train-english, train-spans, train-trees,
     induce-lexicon, install-english, train-senses, install-senses, split-coref, train-coref, install-coref,
     evaluate-english]

commands:
  - name: demo-convert
    help: Check the sample treebank and convert it to .spacy files
    script:
      - python -P -m spacy_classic convert assets/demo/train.conllu -o training/demo/train.spacy
      - python -P -m spacy_classic convert assets/demo/dev.conllu -o training/demo/dev.spacy
    deps: [assets/demo/train.conllu, assets/demo/dev.conllu]
    outputs: [training/demo/train.spacy, training/demo/dev.spacy]

  - name: demo-train
    help: Train a sentence splitter, a tagger, a lemmatizer and a parser on the sample
    script:
      - >-
        python -P -m spacy train configs/pipeline.cfg -o training/demo
        --paths.train training/demo/train.spacy --paths.dev training/demo/dev.spacy
    deps: [configs/pipeline.cfg, training/demo/train.spacy, training/demo/dev.spacy]
    outputs: [training/demo/model-best]

  - name: demo-evaluate
    help: Score that pipeline
    script:
      - >-
        python -P -m spacy evaluate training/demo/model-best training/demo/dev.spacy
        -o training/demo/scores.json
    deps: [training/demo/model-best, training/demo/dev.spacy]
    outputs: [training/demo/scores.json]

  - name: demo-annotate
    help: Annotate a story with it, into training/demo/story.conllu
    script:
      - >-
        python -P -m spacy_classic annotate assets/demo/story.txt
        --model training/demo/model-best -o training/demo/story.conllu
    deps: [training/demo/model-best, assets/demo/story.txt]
    outputs: [training/demo/story.conllu]

  - name: demo-entities
    help: Train an entity recogniser on the sample, and write the story's entities
    script:
      - >-
        python -P -m spacy train configs/ner.cfg -o training/demo/ner
        --paths.train assets/demo/train.jsonl --paths.dev assets/demo/dev.iob2
      - >-
        python -P -m spacy_classic annotate assets/demo/story.txt
        --model training/demo/ner/model-best -o training/demo/story.iob2
    deps: [configs/ner.cfg, assets/demo/train.jsonl, assets/demo/dev.iob2]
    outputs: [training/demo/story.iob2]

  - name: demo-trees
    help: Train a constituency parser on the sample, and parse the story into training/demo/story.ptb
    script:
      - >-
        python -P -m spacy train configs/pcfg_parser.cfg -o training/demo/trees
        --paths.train assets/demo/train.ptb --paths.dev assets/demo/dev.ptb
      - >-
        python -P -m spacy_classic annotate assets/demo/story.txt
        --model training/demo/trees/model-best -o training/demo/story.ptb
    deps: [configs/pcfg_parser.cfg, assets/demo/train.ptb, assets/demo/dev.ptb]
    outputs: [training/demo/story.ptb]

  - name: demo-reviews
    help: Train a classifier and aspects on sample reviews, score them, and write training/demo/summary.html
    script:
      - >-
        python -P -m spacy train configs/textcat.cfg -o training/demo/topics --vars.label_column topic
        --paths.train assets/demo/reviews.csv --paths.dev assets/demo/reviews.csv
      - >-
        python -P -m spacy_classic annotate assets/demo/reviews.csv
        --model training/demo/topics/model-best -o training/demo/topics.csv
      - >-
        python -P -m spacy train configs/aspects.cfg -o training/demo/aspects
        --paths.train assets/demo/aspects.xml --paths.dev assets/demo/aspects.xml
      - >-
        python -P -m spacy_classic summarize assets/demo/reviews.csv
        --model training/demo/aspects/model-best -o training/demo/summary.html
    deps: [configs/textcat.cfg, configs/aspects.cfg, assets/demo/reviews.csv, assets/demo/aspects.xml]
    outputs: [training/demo/topics.csv, training/demo/summary.html]

  - name: demo-align
    help: Train an aligner on the sample, and write its links to training/demo/links.txt
    script:
      - >-
        python -P -m spacy train configs/aligner.cfg -o training/demo/aligner
        --paths.train assets/demo/corpus.en-fr --paths.dev assets/demo/gold.en-fr
      - >-
        python -P -m spacy_classic align -i assets/demo/corpus.en-fr
        --model training/demo/aligner/model-best --output training/demo/links.txt
    deps: [configs/aligner.cfg, assets/demo/corpus.en-fr, assets/demo/gold.en-fr]
    outputs: [training/demo/links.txt]

  - name: fetch
    help: Download the corpora that are not yet in assets/, and verify all of them
    script:
      - python -P -m spacy project assets
      - python -P scripts/verify_assets.py
    no_skip: true

  - name: train-uner
    help: Train the entity recogniser on Universal NER
    script:
      - >-
        python -P -m spacy train configs/ner.cfg -o training/uner --vars.ignore OTH
        --paths.train ${vars.uner_train} --paths.dev ${vars.uner}/en_ewt-ud-dev.iob2
    deps: [configs/ner.cfg, "${vars.uner_train}"]
    outputs: [training/uner/model-best]

  - name: evaluate-uner
    help: Score it on the test set
    script:
      - python -P -m spacy_classic convert ${vars.uner}/en_ewt-ud-test.iob2 -o training/uner/test.spacy
      - >-
        python -P -m spacy evaluate training/uner/model-best training/uner/test.spacy
        -o training/uner/scores.json
    deps: [training/uner/model-best]
    outputs: [training/uner/scores.json]

  - name: train-neural
    help: Train the BiLSTM-CRF tagger on UD English-EWT. Set vars.gpu_id to use a GPU
    script:
      - >-
        python -P -m spacy train configs/neural_tagger.cfg -o training/neural --gpu-id ${vars.gpu_id}
        --paths.train ${vars.ewt}-train.conllu --paths.dev ${vars.ewt}-dev.conllu --vars.gold_preproc true
    deps: [configs/neural_tagger.cfg, "${vars.ewt}-train.conllu"]
    outputs: [training/neural/model-best]

  - name: evaluate-neural
    help: Score it on the test set, with gold words and sentences
    script:
      - python -P -m spacy_classic convert ${vars.ewt}-test.conllu -o training/neural/test.spacy
      - >-
        python -P -m spacy evaluate training/neural/model-best training/neural/test.spacy
        --gold-preproc -o training/neural/scores.json
    deps: [training/neural/model-best]
    outputs: [training/neural/scores.json]

  - name: train-neural-parser
    help: Train the CRF tagger and the BiLSTM parser on UD English-EWT. Set vars.gpu_id to use a GPU
    script:
      - >-
        python -P -m spacy train configs/neural_dep_parser.cfg -o training/neural-parser --gpu-id ${vars.gpu_id}
        --paths.train ${vars.ewt}-train.conllu --paths.dev ${vars.ewt}-dev.conllu --vars.gold_preproc true
    deps: [configs/neural_dep_parser.cfg, "${vars.ewt}-train.conllu"]
    outputs: [training/neural-parser/model-best]

  - name: evaluate-neural-parser
    help: Score them on the test set, with gold words and sentences
    script:
      - python -P -m spacy_classic convert ${vars.ewt}-test.conllu -o training/neural-parser/test.spacy
      - >-
        python -P -m spacy evaluate training/neural-parser/model-best training/neural-parser/test.spacy
        --gold-preproc -o training/neural-parser/scores.json
    deps: [training/neural-parser/model-best]
    outputs: [training/neural-parser/scores.json]

  - name: induce-lexicon
    help: Induce the sentiment of English words from WordNet
    script:
      - python -P scripts/induce_lexicon.py assets/wordnet-3.0 spacy_classic/models/en/sentiment_lexicon/weights.model
    no_skip: true

  - name: train-senses
    help: Train Lesk and the classifiers of senses on SemCor, after the bundled pipes
    script:
      - >-
        python -P -m spacy train configs/lesk.cfg -o training/senses/lesk --paths.wordnet assets/wordnet-3.0
        --paths.train assets/semcor-3.0 --paths.dev assets/wsd-eval-raganato/semeval2007
      - >-
        python -P -m spacy train configs/wsd.cfg -o training/senses/wsd --paths.wordnet assets/wordnet-3.0
        --paths.train assets/semcor-3.0 --paths.dev assets/wsd-eval-raganato/semeval2007
    no_skip: true

  - name: evaluate-senses
    help: Score the classifiers on the four Senseval and SemEval sets, from raw text
    script:
      - python -P -m spacy_classic convert assets/wsd-eval-raganato -o training/senses/test.spacy
      - >-
        python -P -m spacy evaluate training/senses/wsd/model-best training/senses/test.spacy
        --spans-key senses -o training/senses/scores.json
    deps: [training/senses/wsd/model-best]
    outputs: [training/senses/scores.json]

  - name: install-senses
    help: Copy their weights into the package's source
    script:
      - python -P scripts/install_weights.py training/senses spacy_classic/models/en
    no_skip: true

  - name: split-coref
    help: Gather the coreference corpora into training, dev and test sets
    script:
      - python scripts/split_coref.py
    no_skip: true

  - name: train-ontogum
    help: Train coreference on OntoGUM. Set vars.gpu_id to use a GPU
    script:
      - >-
        python -P -m spacy train configs/coref.cfg -o training/ontogum --gpu-id ${vars.gpu_id}
        --paths.train training/coref/ontogum/train --paths.dev training/coref/ontogum/dev
    deps: [configs/coref.cfg, training/coref/ontogum]
    outputs: [training/ontogum/model-best]

  - name: evaluate-ontogum
    help: Score it on the test set, from raw text
    script:
      - python -P -m spacy_classic convert training/coref/ontogum/test --input-format corefud -o training/ontogum/test.spacy
      - >-
        python -P -m spacy evaluate training/ontogum/model-best training/ontogum/test.spacy
        -o training/ontogum/scores.json
    deps: [training/ontogum/model-best]
    outputs: [training/ontogum/scores.json]

  - name: train-multi30k
    help: Train and tune a translator from German to English
    script:
      - >-
        python -P -m spacy train configs/translator.cfg -o training/multi30k
        --paths.train ${vars.multi30k}/train.lc.norm.tok.de --paths.train_target ${vars.multi30k}/train.lc.norm.tok.en
        --paths.dev ${vars.multi30k}/val.lc.norm.tok.de --paths.dev_target ${vars.multi30k}/val.lc.norm.tok.en
    deps: [configs/translator.cfg, "${vars.multi30k}"]
    outputs: [training/multi30k/model-best]

  - name: evaluate-multi30k
    help: Translate the test set by phrases and word by word, and score both with sacrebleu
    script:
      - >-
        python -P -m spacy_classic translate training/multi30k/model-best
        ${vars.multi30k}/test_2016_flickr.lc.norm.tok.de -o training/multi30k/phrases.en
      - >-
        python -P -m spacy_classic translate training/multi30k/model-best
        ${vars.multi30k}/test_2016_flickr.lc.norm.tok.de -o training/multi30k/words.en --word-by-word
      - >-
        python -P -m sacrebleu ${vars.multi30k}/test_2016_flickr.lc.norm.tok.en --tokenize none --force --format text
        -i training/multi30k/phrases.en training/multi30k/words.en
    deps: [training/multi30k/model-best]
    outputs: [training/multi30k/phrases.en, training/multi30k/words.en]

  - name: train-coref
    help: Train the English coreference, after the bundled pipes
    script:
      - >-
        python -P -m spacy train configs/coref.cfg -o training/english-coref/coref
        --paths.train training/coref/english/train --paths.dev training/coref/english/dev
        --training.max_steps 2400 --training.patience 0 --training.eval_frequency 300
    no_skip: true

  - name: install-coref
    help: Copy its weights into the package's source
    script:
      - python -P scripts/install_weights.py training/english-coref spacy_classic/models/en
    no_skip: true

  - name: learn-words
    help: Fetch the sample of Wikipedia, and learn word clusters and vectors from it
    script:
      - python -P scripts/fetch_wikipedia.py
      - python -P -m spacy_classic words assets/enwiki-sample/AA -o ${vars.words}
    no_skip: true

  - name: gather-entities
    help: Join Universal NER with the named mentions of the free genres of GUM
    script:
      - python scripts/gather_entities.py
    no_skip: true

  - name: split-treebanks
    help: Gather the treebanks' files into training, dev and test sets
    script:
      - python -P scripts/split_treebanks.py
    no_skip: true

  - name: train-gum
    help: Train the default constituency parser on all of GUM's genres
    script:
      - >-
        python -P -m spacy train configs/pcfg_parser.cfg -o training/gum
        --paths.train ${vars.trees}/gum/train.ptb --paths.dev ${vars.trees}/gum/dev.ptb
    deps: [configs/pcfg_parser.cfg, "${vars.trees}/gum/train.ptb", "${vars.trees}/gum/dev.ptb"]
    outputs: [training/gum/model-best]

  - name: evaluate-gum
    help: Score it on the test set, with gold words and sentences split by rule
    script:
      - python -P -m spacy_classic convert ${vars.trees}/gum/test.ptb -o training/gum/test.spacy
      - >-
        python -P -m spacy evaluate training/gum/model-best training/gum/test.spacy
        --spans-key constituents -o training/gum/scores.json
    deps: [training/gum/model-best, "${vars.trees}/gum/test.ptb"]
    outputs: [training/gum/scores.json]

  - name: train-english
    help: Train the English senter, taggers, lemmatizer and dependency parser on EWT and GUM's free genres
    script:
      - >-
        python -P -m spacy train configs/pipeline.cfg -o training/en/pipeline
        --paths.train ${vars.trees}/english/train.conllu --paths.dev ${vars.trees}/english/dev.conllu
        --components.classic_crf_tagger.model.knowledge ${vars.words}
        --components.classic_dep_parser.model.knowledge ${vars.words}
      - >-
        python -P -m spacy train configs/hmm_tagger.cfg -o training/en/hmm_tagger
        --paths.train ${vars.trees}/english/train.conllu --paths.dev ${vars.trees}/english/dev.conllu
      - >-
        python -P -m spacy train configs/memm_tagger.cfg -o training/en/memm_tagger
        --paths.train ${vars.trees}/english/train.conllu --paths.dev ${vars.trees}/english/dev.conllu
        --components.classic_memm_tagger.model.knowledge ${vars.words}
    no_skip: true  # the weights depend on the code too

  - name: train-spans
    help: Train the English entity recogniser, and the chunker on chunks derived from trees
    script:
      - >-
        python -P -m spacy train configs/ner.cfg -o training/en/ner
        --paths.train training/entities/english-train.iob2
        --paths.dev training/entities/english-dev.iob2
        --components.classic_ner.model.knowledge ${vars.words}
      - >-
        python -P -m spacy train configs/chunker.cfg -o training/en/chunker
        --paths.train ${vars.trees}/english/train.ptb --paths.dev ${vars.trees}/english/dev.ptb
        --components.classic_chunker.model.knowledge ${vars.words}
    no_skip: true

  - name: train-trees
    help: Train the English constituency parser on the free genres of GUM
    script:
      - >-
        python -P -m spacy train configs/pcfg_parser.cfg -o training/en/pcfg_parser
        --paths.train ${vars.trees}/english/train.ptb --paths.dev ${vars.trees}/english/dev.ptb
    no_skip: true

  - name: install-english
    help: Copy the trained weights into the package's source
    script:
      - python -P scripts/install_weights.py training/en spacy_classic/models/en
    no_skip: true

  - name: evaluate-english
    help: Score the trained pipeline on the test set, from raw text
    script:
      - python -P -m spacy_classic convert ${vars.ewt}-test.conllu -o training/en/test.spacy
      - >-
        python -P -m spacy evaluate training/en/pipeline/model-best training/en/test.spacy
        -o training/en/scores.json
    deps: [training/en/pipeline/model-best, "${vars.ewt}-test.conllu"]
    outputs: [training/en/scores.json]
