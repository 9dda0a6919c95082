title: spacy-classic
description: >-
  `demo` trains small pipelines offline. `all` trains and scores the configs on public corpora, and writes
  docs/results.md. `long` trains the networks that take up to an hour each.
  `bundle` rebuilds the English weights that ship with the package.

# Commands start Python with -P, so that they import the installed package, whose kernels are
# compiled, and not the source folder. A script that imports another runs without it.
# spaCy joins a line that ends with a variable to a next one that starts with a variable.
vars:
  train: python -P -m spacy train
  evaluate: python -P -m spacy_classic evaluate
  ewt: assets/ud-english-ewt/en_ewt-ud
  ewt_url: https://raw.githubusercontent.com/UniversalDependencies/UD_English-EWT/r2.16/en_ewt-ud
  uner: assets/uner-english-ewt
  uner_url: https://raw.githubusercontent.com/UniversalNER/UNER_English-EWT
  uner_train: assets/uner-english-ewt/prerelease-2022-12-02/en_ewt-ud-train.iob2
  trees: training/treebanks
  sst_url: https://raw.githubusercontent.com/neulab/dynet-benchmark/b23f01f6f3c5386f67c9a355d9b25d72deb03ced/data/trees
  mams: assets/mams-absa/MAMS-ATSA/raw
  mams_url: https://raw.githubusercontent.com/siat-nlp/MAMS-for-ABSA/cddcdb0f423b3fdb2c76b70744737abed3a00d17/data/MAMS-ATSA/raw
  xl_wa: assets/xl-wa/es
  xl_wa_url: https://raw.githubusercontent.com/SapienzaNLP/XL-WA/f5c9ea26daa4e53e5f3fa133a45e1bede1db816d/data/es
  wikitext_url: https://raw.githubusercontent.com/pytorch/examples/77f55b912142e11fcfdf5b530231fb9c52f181e8/word_language_model/data/wikitext-2
  multi30k: assets/multi30k/tok
  multi30k_url: https://raw.githubusercontent.com/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/tok
  senses: assets/wsd-eval-raganato
  senses_url: https://raw.githubusercontent.com/HSLCY/GlossBERT/64d282d5bae75064fc1a0b35fae8b250538411ec/Evaluation_Datasets
  gap_url: https://raw.githubusercontent.com/google-research-datasets/gap-coreference/83135f26025cdd705c04f77e940d0c9201116b80
  sick_url: https://raw.githubusercontent.com/brmson/dataset-sts/e1d3375f5b3bc24f21aa4e46f96eb379e9fc1081/data/sts/sick2014
  trecqa_url: https://raw.githubusercontent.com/aseveryn/deep-qa/249a1ec14ef980a5630b1a2dccf5f587245e16e1/jacana-qa-naacl2013-data-results
  geo_url: https://raw.githubusercontent.com/jacobandreas/smt-semparse/f1ab0af8f2afc572edda936a6a21e23a6babbe0c/data/geo
  geobase_url: https://raw.githubusercontent.com/jkkummerfeld/text2sql-data/5050bad2309a93636ea4788d3660c9202bf11e0e/data/original
  squad_train: assets/squad-1.1/train-v1.1.json
  squad_url: https://rajpurkar.github.io/SQuAD-explorer/dataset
  made: training/benchmarks
  words: training/en/word_knowledge/weights.model
  text: assets/enwiki-sample/AA assets/english-text/fiction assets/english-text/government
    assets/english-text/magazine assets/english-text/news assets/english-text/nonfiction assets/english-text/qa
    assets/english-text/science assets/english-text/travel assets/english-text/wikipedia
  silver: training/silver
  teacher_python: python  # one that has en_core_web_trf
  tagger: --components.classic_crf_tagger.model.knowledge training/en/word_knowledge/weights.model
    --components.classic_crf_tagger.model.max_size 1.8 --components.classic_crf_tagger.model.prune 0.02
    --components.classic_crf_tagger.model.rate 0.25 --components.classic_crf_tagger.model.dropout 0.2
  parser: --components.classic_dep_parser.model.knowledge training/en/word_knowledge/weights.model
    --components.classic_dep_parser.model.max_size 3.6 --components.classic_dep_parser.model.l1 2.0
  gpu_id: -1

directories: [assets, training]

# Folders of git repositories are listed in scripts/fetch_folders.py.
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
  - dest: ${vars.uner_train}
    url: ${vars.uner_url}/0c7ce0debb13a7d304da656f16309397e8ff36ef/en_ewt-ud-train.iob2
    checksum: 7e66cd6809f93fba27461f0a56a893ce
  - dest: ${vars.uner}/en_ewt-ud-dev.iob2
    url: ${vars.uner_url}/8ed072de2fd24022cc62458997fe96a8fe191ea4/en_ewt-ud-dev.iob2
    checksum: 290a1429124a66283f436694e3aa5a3a
  - dest: ${vars.uner}/en_ewt-ud-test.iob2
    url: ${vars.uner_url}/8ed072de2fd24022cc62458997fe96a8fe191ea4/en_ewt-ud-test.iob2
    checksum: e7911e98ecfa4f9a5fc2256b11900006
  # Only `fetch-extra` gets these.
  - {extra: true, checksum: b12d531b1b913a3bb49719ba5cc1f67a, dest: "assets/sst/trees/train.txt", url: "${vars.sst_url}/train.txt"}
  - {extra: true, checksum: c405f1d724964e6f72314b5a51fea691, dest: "assets/sst/trees/dev.txt", url: "${vars.sst_url}/dev.txt"}
  - {extra: true, checksum: 97b75f6ca1ae58b4d52fbf9381dc6f8c, dest: "assets/sst/trees/test.txt", url: "${vars.sst_url}/test.txt"}
  - {extra: true, checksum: 75ae4828f8826beb099a1fe5fc75fa59, dest: "${vars.mams}/train.xml", url: "${vars.mams_url}/train.xml"}
  - {extra: true, checksum: f14f3d11e80c4d139a5e8654812f8836, dest: "${vars.mams}/val.xml", url: "${vars.mams_url}/val.xml"}
  - {extra: true, checksum: abf06fbe3cb761ccee2c571bbaed7183, dest: "${vars.mams}/test.xml", url: "${vars.mams_url}/test.xml"}
  - {extra: true, checksum: 2c8a92c7d70921c2c664a1acda66a67d, dest: "${vars.xl_wa}/train.tsv", url: "${vars.xl_wa_url}/train.tsv"}
  - {extra: true, checksum: d6a3a9dde1ebc349f082080c5a9c88b7, dest: "${vars.xl_wa}/dev.tsv", url: "${vars.xl_wa_url}/dev.tsv"}
  - {extra: true, checksum: eefbf8ec5271b570551884b3c0335eed, dest: "${vars.xl_wa}/test.tsv", url: "${vars.xl_wa_url}/test.tsv"}
  - {extra: true, checksum: 34a77ebe59551b3a3b3d8c0a2797c976, dest: "assets/wikitext-2/wiki.train.tokens", url: "${vars.wikitext_url}/train.txt"}
  - {extra: true, checksum: d756d22ab2310e7e60c094bea5c5a8eb, dest: "assets/wikitext-2/wiki.valid.tokens", url: "${vars.wikitext_url}/valid.txt"}
  - {extra: true, checksum: 781c9418ab9414bd09e4aad825aae752, dest: "assets/wikitext-2/wiki.test.tokens", url: "${vars.wikitext_url}/test.txt"}
  - {extra: true, checksum: 4380018035b602bd0d0c4f369918dfde, dest: "${vars.multi30k}/train.lc.norm.tok.de", url: "${vars.multi30k_url}/train.lc.norm.tok.de"}
  - {extra: true, checksum: 11ac4eac7988e6bd46cabe9755b71d26, dest: "${vars.multi30k}/train.lc.norm.tok.en", url: "${vars.multi30k_url}/train.lc.norm.tok.en"}
  - {extra: true, checksum: 579f1cd1c81ae3917e4485613e0a62f7, dest: "${vars.multi30k}/val.lc.norm.tok.de", url: "${vars.multi30k_url}/val.lc.norm.tok.de"}
  - {extra: true, checksum: 02902c626a88ec3c0a56cca3c5bb77fe, dest: "${vars.multi30k}/val.lc.norm.tok.en", url: "${vars.multi30k_url}/val.lc.norm.tok.en"}
  - {extra: true, checksum: 3054f8453b394c41d17df5c15849b5c8, dest: "${vars.multi30k}/test_2016_flickr.lc.norm.tok.de", url: "${vars.multi30k_url}/test_2016_flickr.lc.norm.tok.de"}
  - {extra: true, checksum: 09aa5360d1e0ae3e03742297eb720d7d, dest: "${vars.multi30k}/test_2016_flickr.lc.norm.tok.en", url: "${vars.multi30k_url}/test_2016_flickr.lc.norm.tok.en"}
  - {extra: true, checksum: a6af8d9dba6f5a82b173acfe664948b4, dest: "${vars.senses}/semeval2007/semeval2007.data.xml", url: "${vars.senses_url}/semeval2007/semeval2007.data.xml"}
  - {extra: true, checksum: 1d3e8a10d94f683e2685e7d7358da7e4, dest: "${vars.senses}/semeval2007/semeval2007.gold.key.txt", url: "${vars.senses_url}/semeval2007/semeval2007.gold.key.txt"}
  - {extra: true, checksum: 9a61e8d9afdf88703335b08a96a2e6fb, dest: "${vars.senses}/senseval2/senseval2.data.xml", url: "${vars.senses_url}/senseval2/senseval2.data.xml"}
  - {extra: true, checksum: 57dead32bd6c4d8275cf07b88b42387e, dest: "${vars.senses}/senseval2/senseval2.gold.key.txt", url: "${vars.senses_url}/senseval2/senseval2.gold.key.txt"}
  - {extra: true, checksum: 58a81a76c0a59f63fc1a40b37ef36eb8, dest: assets/gap-coreference/gap-development.tsv, url: "${vars.gap_url}/gap-development.tsv"}
  - {extra: true, checksum: ec1fc28adb70bdb88e94b80390ef49ce, dest: assets/sick/SICK_train.txt, url: "${vars.sick_url}/SICK_train.txt"}
  - {extra: true, checksum: ec3c4b09a703e3e2ab6b003e06e19392, dest: assets/sick/SICK_trial.txt, url: "${vars.sick_url}/SICK_trial.txt"}
  - {extra: true, checksum: 1a4402f7a34573bfadff9b9e2ba6b785, dest: assets/sick/SICK_test_annotated.txt, url: "${vars.sick_url}/SICK_test_annotated.txt"}
  - {extra: true, checksum: 6e82053461508290529887934db67406, dest: assets/trecqa/train.xml, url: "${vars.trecqa_url}/train.xml"}
  - {extra: true, checksum: 636aa89c79249067346c159d84e33d12, dest: assets/trecqa/dev.xml, url: "${vars.trecqa_url}/dev.xml"}
  - {extra: true, checksum: 5b6f2c12706dc4aa4aa1d06a2894d8bb, dest: assets/trecqa/test.xml, url: "${vars.trecqa_url}/test.xml"}
  - {extra: true, checksum: 9e8b3d34bed51b3a83686c8c635d1109, dest: assets/geoquery/corpus-true.xml, url: "${vars.geo_url}/corpus-true.xml"}
  - {extra: true, checksum: 1662a002954cd47dbf52fdf7e1fb0164, dest: assets/geoquery/split880/fold-0-train.ids, url: "${vars.geo_url}/split880/fold-0-train.ids"}
  - {extra: true, checksum: d532524a8e5155d0dabbf65c7480bdd3, dest: assets/geoquery/split880/fold-0-tune.ids, url: "${vars.geo_url}/split880/fold-0-tune.ids"}
  - {extra: true, checksum: a00060ce72eb7c7083f347275b77100c, dest: assets/geoquery/split880/fold-0-test.ids, url: "${vars.geo_url}/split880/fold-0-test.ids"}
  - {extra: true, checksum: 2ffc2f6b401eaf4c2ed90a6599b9502f, dest: assets/geoquery/geobase.txt, url: "${vars.geobase_url}/geography-db.txt"}
  - {extra: true, checksum: 3e85deb501d4e538b6bc56f786231552, dest: assets/squad-1.1/dev-v1.1.json, url: "${vars.squad_url}/dev-v1.1.json"}

workflows:
  demo: [demo-convert, demo-train, demo-evaluate, demo-annotate, demo-entities, demo-trees, demo-reviews, demo-align]
  entities: [fetch, ner]
  neural: [fetch, neural_tagger]
  neural-parser: [fetch, neural_dep_parser]
  senses: [fetch-extra, wsd]
  coreference: [fetch-extra, split-ontogum, coref]
  constituency: [fetch, split-treebanks, pcfg_parser, history_parser]
  translation: [fetch-extra, translator, compare-translations]
  gpu: [test-gpu, time-gpu]
  all:
    [fetch-extra, split-treebanks, split-ontogum, prepare-corpora, senter, hmm_tagger, memm_tagger,
     crf_tagger, neural_tagger, lemmatizer, dep_parser, neural_dep_parser, pipeline, ner, neural_ner, chunker,
     pcfg_parser, history_parser, cfg_parser, sentiment, textcat, neural_textcat, aspects, lesk, wsd, coref,
     aligner, ngram_lm, doc_vectors, topics, translator, transfer, qa, kb_qa, pairs, dssm, conv_ranker, results]
  long:
    [fetch-extra, split-treebanks, split-ontogum, prepare-corpora, neural_lm, seq2seq, transformer_seq2seq,
     transformer, transformer_ner, transformer_textcat, transformer_pairs, transformer_coref,
     prepare-by-hand, summary, neural_qa, transformer_qa]
  bundle:
    [fetch-extra, fetch-litbank, learn-words, learn-vectors, split-treebanks, ask-teacher, gather-teacher,
     gather-silver, train-english, train-web, train-ner, train-small, train-trees, induce-lexicon, install-english,
     train-senses, install-senses, learn-people, split-coref, train-coref, install-coref,
     train-reader, evaluate-english]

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
      - ${vars.train} configs/pipeline.cfg -o training/demo
        --paths.train training/demo/train.spacy --paths.dev training/demo/dev.spacy
    deps: [configs/pipeline.cfg, training/demo/train.spacy, training/demo/dev.spacy]
    outputs: [training/demo/model-best]

  - name: demo-evaluate
    help: Score that pipeline
    script:
      - python -P -m spacy evaluate training/demo/model-best training/demo/dev.spacy
        -o training/demo/scores.json
    deps: [training/demo/model-best, training/demo/dev.spacy]
    outputs: [training/demo/scores.json]

  - name: demo-annotate
    help: Annotate a story with it, into training/demo/story.conllu
    script:
      - python -P -m spacy_classic annotate assets/demo/story.txt
        --model training/demo/model-best -o training/demo/story.conllu
    deps: [training/demo/model-best, assets/demo/story.txt]
    outputs: [training/demo/story.conllu]

  - name: demo-entities
    help: Train an entity recogniser on the sample, and write the story's entities
    script:
      - ${vars.train} configs/ner.cfg -o training/demo/ner
        --paths.train assets/demo/train.jsonl --paths.dev assets/demo/dev.iob2
      - python -P -m spacy_classic annotate assets/demo/story.txt
        --model training/demo/ner/model-best -o training/demo/story.iob2
    deps: [configs/ner.cfg, assets/demo/train.jsonl, assets/demo/dev.iob2]
    outputs: [training/demo/story.iob2]

  - name: demo-trees
    help: Train a constituency parser on the sample, and parse the story into training/demo/story.ptb
    script:
      - ${vars.train} configs/pcfg_parser.cfg -o training/demo/trees
        --paths.train assets/demo/train.ptb --paths.dev assets/demo/dev.ptb
      - python -P -m spacy_classic annotate assets/demo/story.txt
        --model training/demo/trees/model-best -o training/demo/story.ptb
    deps: [configs/pcfg_parser.cfg, assets/demo/train.ptb, assets/demo/dev.ptb]
    outputs: [training/demo/story.ptb]

  - name: demo-reviews
    help: Train a classifier and aspects on sample reviews, score them, and write training/demo/summary.html
    script:
      - ${vars.train} configs/textcat.cfg -o training/demo/topics --vars.label_column topic
        --paths.train assets/demo/reviews.csv --paths.dev assets/demo/reviews.csv
      - python -P -m spacy_classic annotate assets/demo/reviews.csv
        --model training/demo/topics/model-best -o training/demo/topics.csv
      - ${vars.train} configs/aspects.cfg -o training/demo/aspects
        --paths.train assets/demo/aspects.xml --paths.dev assets/demo/aspects.xml
      - python -P -m spacy_classic summarize assets/demo/reviews.csv
        --model training/demo/aspects/model-best -o training/demo/summary.html
    deps: [configs/textcat.cfg, configs/aspects.cfg, assets/demo/reviews.csv, assets/demo/aspects.xml]
    outputs: [training/demo/topics.csv, training/demo/summary.html]

  - name: demo-align
    help: Train an aligner on the sample, and write its links to training/demo/links.txt
    script:
      - ${vars.train} configs/aligner.cfg -o training/demo/aligner
        --paths.train assets/demo/corpus.en-fr --paths.dev assets/demo/gold.en-fr
      - python -P -m spacy_classic align -i assets/demo/corpus.en-fr
        --model training/demo/aligner/model-best --output training/demo/links.txt
    deps: [configs/aligner.cfg, assets/demo/corpus.en-fr, assets/demo/gold.en-fr]
    outputs: [training/demo/links.txt]

  - name: fetch
    help: Download the corpora that are not yet in assets/, and verify all of them
    script:
      - python -P -m spacy project assets
      - python scripts/verify_assets.py
      - python scripts/fetch_folders.py gum/const gum/dep
    no_skip: true

  - name: fetch-extra
    help: The same, with the further corpora that `all` needs
    script:
      - python -P -m spacy project assets --extra
      - python scripts/verify_assets.py --extra
      - python scripts/fetch_folders.py gum/const gum/dep gum/coref/ontogum/conllu wordnet-3.0/dict
        semcor-3.0/brown1 semcor-3.0/brown2 semcor-3.0/brownv
    no_skip: true

  - name: fetch-litbank
    help: The same for LitBank, which only `bundle` needs
    script:
      - python scripts/fetch_folders.py litbank-coref/conll litbank-coref/litbank_tenfold_splits
    no_skip: true

  - name: split-treebanks
    help: Gather the treebanks' files into training, dev and test sets
    script:
      - python scripts/split_treebanks.py
    no_skip: true

  - name: split-ontogum
    help: The same for OntoGUM
    script:
      - python scripts/split_coref.py ontogum
    deps: [scripts/split_coref.py, assets/gum/coref/ontogum/conllu]
    outputs: [training/coref/ontogum]

  - name: prepare-corpora
    help: Rewrite the corpora that the configs cannot read as they come
    script:
      - python benchmarks/prepare.py
    deps: [assets/sst/trees, assets/wikitext-2, assets/sick, assets/trecqa, assets/geoquery, assets/squad-1.1]
    no_skip: true

  - name: prepare-by-hand
    help: The same for SQuAD's training set and Stack Exchange, which you put in assets/ yourself
    script:
      - python benchmarks/prepare.py --by-hand
    no_skip: true

  # Each of these trains the config of its name, and scores it on the corpus it names.
  - name: senter
    help: UD English-EWT
    script:
      - ${vars.train} configs/senter.cfg -o training/senter
        --paths.train ${vars.ewt}-train.conllu --paths.dev ${vars.ewt}-dev.conllu
      - ${vars.evaluate} training/senter/model-best ${vars.ewt}-test.conllu -o training/senter/scores.json
    deps: ["configs/senter.cfg", "${vars.ewt}-train.conllu", "${vars.ewt}-dev.conllu", "${vars.ewt}-test.conllu"]
    outputs: [training/senter/model-best, training/senter/scores.json]

  - name: hmm_tagger
    help: UD English-EWT
    script:
      - ${vars.train} configs/hmm_tagger.cfg -o training/hmm_tagger
        --paths.train ${vars.ewt}-train.conllu --paths.dev ${vars.ewt}-dev.conllu
      - ${vars.evaluate} training/hmm_tagger/model-best ${vars.ewt}-test.conllu -o training/hmm_tagger/scores.json
    deps: ["configs/hmm_tagger.cfg", "${vars.ewt}-train.conllu", "${vars.ewt}-dev.conllu", "${vars.ewt}-test.conllu"]
    outputs: [training/hmm_tagger/model-best, training/hmm_tagger/scores.json]

  - name: memm_tagger
    help: UD English-EWT
    script:
      - ${vars.train} configs/memm_tagger.cfg -o training/memm_tagger
        --paths.train ${vars.ewt}-train.conllu --paths.dev ${vars.ewt}-dev.conllu
      - ${vars.evaluate} training/memm_tagger/model-best ${vars.ewt}-test.conllu -o training/memm_tagger/scores.json
    deps: ["configs/memm_tagger.cfg", "${vars.ewt}-train.conllu", "${vars.ewt}-dev.conllu", "${vars.ewt}-test.conllu"]
    outputs: [training/memm_tagger/model-best, training/memm_tagger/scores.json]

  - name: crf_tagger
    help: UD English-EWT
    script:
      - ${vars.train} configs/crf_tagger.cfg -o training/crf_tagger
        --paths.train ${vars.ewt}-train.conllu --paths.dev ${vars.ewt}-dev.conllu
      - ${vars.evaluate} training/crf_tagger/model-best ${vars.ewt}-test.conllu -o training/crf_tagger/scores.json
    deps: ["configs/crf_tagger.cfg", "${vars.ewt}-train.conllu", "${vars.ewt}-dev.conllu", "${vars.ewt}-test.conllu"]
    outputs: [training/crf_tagger/model-best, training/crf_tagger/scores.json]

  - name: neural_tagger
    help: UD English-EWT
    script:
      - ${vars.train} configs/neural_tagger.cfg -o training/neural_tagger --gpu-id ${vars.gpu_id}
        --paths.train ${vars.ewt}-train.conllu --paths.dev ${vars.ewt}-dev.conllu
      - ${vars.evaluate} training/neural_tagger/model-best ${vars.ewt}-test.conllu -o training/neural_tagger/scores.json
    deps: ["configs/neural_tagger.cfg", "${vars.ewt}-train.conllu", "${vars.ewt}-dev.conllu", "${vars.ewt}-test.conllu"]
    outputs: [training/neural_tagger/model-best, training/neural_tagger/scores.json]

  - name: lemmatizer
    help: UD English-EWT
    script:
      - ${vars.train} configs/lemmatizer.cfg -o training/lemmatizer
        --paths.train ${vars.ewt}-train.conllu --paths.dev ${vars.ewt}-dev.conllu
      - ${vars.evaluate} training/lemmatizer/model-best ${vars.ewt}-test.conllu -o training/lemmatizer/scores.json
    deps: ["configs/lemmatizer.cfg", "${vars.ewt}-train.conllu", "${vars.ewt}-dev.conllu", "${vars.ewt}-test.conllu"]
    outputs: [training/lemmatizer/model-best, training/lemmatizer/scores.json]

  - name: dep_parser
    help: UD English-EWT
    script:
      - ${vars.train} configs/dep_parser.cfg -o training/dep_parser
        --paths.train ${vars.ewt}-train.conllu --paths.dev ${vars.ewt}-dev.conllu
      - ${vars.evaluate} training/dep_parser/model-best ${vars.ewt}-test.conllu -o training/dep_parser/scores.json
    deps: ["configs/dep_parser.cfg", "${vars.ewt}-train.conllu", "${vars.ewt}-dev.conllu", "${vars.ewt}-test.conllu"]
    outputs: [training/dep_parser/model-best, training/dep_parser/scores.json]

  - name: neural_dep_parser
    help: UD English-EWT
    script:
      - ${vars.train} configs/neural_dep_parser.cfg -o training/neural_dep_parser --gpu-id ${vars.gpu_id}
        --paths.train ${vars.ewt}-train.conllu --paths.dev ${vars.ewt}-dev.conllu
      - ${vars.evaluate} training/neural_dep_parser/model-best ${vars.ewt}-test.conllu -o training/neural_dep_parser/scores.json
    deps: ["configs/neural_dep_parser.cfg", "${vars.ewt}-train.conllu", "${vars.ewt}-dev.conllu", "${vars.ewt}-test.conllu"]
    outputs: [training/neural_dep_parser/model-best, training/neural_dep_parser/scores.json]

  - name: pipeline
    help: UD English-EWT
    script:
      - ${vars.train} configs/pipeline.cfg -o training/pipeline
        --paths.train ${vars.ewt}-train.conllu --paths.dev ${vars.ewt}-dev.conllu
      - ${vars.evaluate} training/pipeline/model-best ${vars.ewt}-test.conllu -o training/pipeline/scores.json
    deps: ["configs/pipeline.cfg", "${vars.ewt}-train.conllu", "${vars.ewt}-dev.conllu", "${vars.ewt}-test.conllu"]
    outputs: [training/pipeline/model-best, training/pipeline/scores.json]

  - name: ner
    help: Universal NER
    script:
      - ${vars.train} configs/ner.cfg -o training/ner --vars.ignore OTH
        --paths.train ${vars.uner}/prerelease-2022-12-02/en_ewt-ud-train.iob2 --paths.dev ${vars.uner}/en_ewt-ud-dev.iob2
      - ${vars.evaluate} training/ner/model-best ${vars.uner}/en_ewt-ud-test.iob2 -o training/ner/scores.json
    deps: ["configs/ner.cfg", "${vars.uner}/prerelease-2022-12-02/en_ewt-ud-train.iob2", "${vars.uner}/en_ewt-ud-dev.iob2", "${vars.uner}/en_ewt-ud-test.iob2"]
    outputs: [training/ner/model-best, training/ner/scores.json]

  - name: neural_ner
    help: Universal NER
    script:
      - ${vars.train} configs/neural_ner.cfg -o training/neural_ner --vars.ignore OTH --gpu-id ${vars.gpu_id}
        --paths.train ${vars.uner}/prerelease-2022-12-02/en_ewt-ud-train.iob2 --paths.dev ${vars.uner}/en_ewt-ud-dev.iob2
      - ${vars.evaluate} training/neural_ner/model-best ${vars.uner}/en_ewt-ud-test.iob2 -o training/neural_ner/scores.json
    deps: ["configs/neural_ner.cfg", "${vars.uner}/prerelease-2022-12-02/en_ewt-ud-train.iob2", "${vars.uner}/en_ewt-ud-dev.iob2", "${vars.uner}/en_ewt-ud-test.iob2"]
    outputs: [training/neural_ner/model-best, training/neural_ner/scores.json]

  - name: chunker
    help: GUM's trees
    script:
      - ${vars.train} configs/chunker.cfg -o training/chunker
        --paths.train ${vars.trees}/gum/train.ptb --paths.dev ${vars.trees}/gum/dev.ptb
      - ${vars.evaluate} training/chunker/model-best ${vars.trees}/gum/test.ptb -o training/chunker/scores.json
    deps: ["configs/chunker.cfg", "${vars.trees}/gum/train.ptb", "${vars.trees}/gum/dev.ptb", "${vars.trees}/gum/test.ptb"]
    outputs: [training/chunker/model-best, training/chunker/scores.json]

  - name: pcfg_parser
    help: GUM's trees
    script:
      - ${vars.train} configs/pcfg_parser.cfg -o training/pcfg_parser
        --paths.train ${vars.trees}/gum/train.ptb --paths.dev ${vars.trees}/gum/dev.ptb
      - ${vars.evaluate} training/pcfg_parser/model-best ${vars.trees}/gum/test.ptb -o training/pcfg_parser/scores.json
    deps: ["configs/pcfg_parser.cfg", "${vars.trees}/gum/train.ptb", "${vars.trees}/gum/dev.ptb", "${vars.trees}/gum/test.ptb"]
    outputs: [training/pcfg_parser/model-best, training/pcfg_parser/scores.json]

  - name: history_parser
    help: GUM's trees
    script:
      - ${vars.train} configs/history_parser.cfg -o training/history_parser
        --paths.train ${vars.trees}/gum/train.ptb --paths.dev ${vars.trees}/gum/dev.ptb
      - ${vars.evaluate} training/history_parser/model-best ${vars.trees}/gum/test.ptb -o training/history_parser/scores.json
    deps: ["configs/history_parser.cfg", "${vars.trees}/gum/train.ptb", "${vars.trees}/gum/dev.ptb", "${vars.trees}/gum/test.ptb"]
    outputs: [training/history_parser/model-best, training/history_parser/scores.json]

  - name: cfg_parser
    help: GUM's tags
    script:
      - ${vars.train} configs/cfg_parser.cfg -o training/cfg_parser --paths.grammar ${vars.made}/tags/grammar.cfg
        --paths.train ${vars.made}/tags/dev.ptb --paths.dev ${vars.made}/tags/dev.ptb
      - ${vars.evaluate} training/cfg_parser/model-best ${vars.made}/tags/test.ptb -o training/cfg_parser/scores.json
    deps: ["configs/cfg_parser.cfg", "${vars.made}/tags/dev.ptb", "${vars.made}/tags/test.ptb", "${vars.made}/tags/grammar.cfg"]
    outputs: [training/cfg_parser/model-best, training/cfg_parser/scores.json]

  - name: sentiment
    help: SST-2
    script:
      - ${vars.train} configs/sentiment.cfg -o training/sentiment
        --paths.train ${vars.made}/sst-2/train.csv --paths.dev ${vars.made}/sst-2/dev.csv
      - ${vars.evaluate} training/sentiment/model-best ${vars.made}/sst-2/test.csv -o training/sentiment/scores.json
    deps: ["configs/sentiment.cfg", "${vars.made}/sst-2/train.csv", "${vars.made}/sst-2/dev.csv", "${vars.made}/sst-2/test.csv"]
    outputs: [training/sentiment/model-best, training/sentiment/scores.json]

  - name: textcat
    help: SST-2
    script:
      - ${vars.train} configs/textcat.cfg -o training/textcat
        --paths.train ${vars.made}/sst-2/train.csv --paths.dev ${vars.made}/sst-2/dev.csv
      - ${vars.evaluate} training/textcat/model-best ${vars.made}/sst-2/test.csv -o training/textcat/scores.json
    deps: ["configs/textcat.cfg", "${vars.made}/sst-2/train.csv", "${vars.made}/sst-2/dev.csv", "${vars.made}/sst-2/test.csv"]
    outputs: [training/textcat/model-best, training/textcat/scores.json]

  - name: neural_textcat
    help: SST-2
    script:
      - ${vars.train} configs/neural_textcat.cfg -o training/neural_textcat --gpu-id ${vars.gpu_id}
        --paths.train ${vars.made}/sst-2/train.csv --paths.dev ${vars.made}/sst-2/dev.csv
      - ${vars.evaluate} training/neural_textcat/model-best ${vars.made}/sst-2/test.csv -o training/neural_textcat/scores.json
    deps: ["configs/neural_textcat.cfg", "${vars.made}/sst-2/train.csv", "${vars.made}/sst-2/dev.csv", "${vars.made}/sst-2/test.csv"]
    outputs: [training/neural_textcat/model-best, training/neural_textcat/scores.json]

  - name: aspects
    help: MAMS
    script:
      - ${vars.train} configs/aspects.cfg -o training/aspects
        --paths.train ${vars.mams}/train.xml --paths.dev ${vars.mams}/val.xml
      - ${vars.evaluate} training/aspects/model-best ${vars.mams}/test.xml -o training/aspects/scores.json
    deps: ["configs/aspects.cfg", "${vars.mams}/train.xml", "${vars.mams}/val.xml", "${vars.mams}/test.xml"]
    outputs: [training/aspects/model-best, training/aspects/scores.json]

  - name: lesk
    help: SemCor and Senseval-2
    script:
      - ${vars.train} configs/lesk.cfg -o training/lesk --paths.wordnet assets/wordnet-3.0
        --paths.train assets/semcor-3.0 --paths.dev ${vars.senses}/semeval2007
      - ${vars.evaluate} training/lesk/model-best ${vars.senses}/senseval2 -o training/lesk/scores.json
    deps: ["configs/lesk.cfg", "assets/semcor-3.0", "${vars.senses}/semeval2007", "${vars.senses}/senseval2"]
    outputs: [training/lesk/model-best, training/lesk/scores.json]

  - name: wsd
    help: SemCor and Senseval-2
    script:
      - ${vars.train} configs/wsd.cfg -o training/wsd --paths.wordnet assets/wordnet-3.0
        --paths.train assets/semcor-3.0 --paths.dev ${vars.senses}/semeval2007
      - ${vars.evaluate} training/wsd/model-best ${vars.senses}/senseval2 -o training/wsd/scores.json
    deps: ["configs/wsd.cfg", "assets/semcor-3.0", "${vars.senses}/semeval2007", "${vars.senses}/senseval2"]
    outputs: [training/wsd/model-best, training/wsd/scores.json]

  - name: coref
    help: OntoGUM
    script:
      - ${vars.train} configs/coref.cfg -o training/coref --gpu-id ${vars.gpu_id}
        --paths.train training/coref/ontogum/train --paths.dev training/coref/ontogum/dev
      - ${vars.evaluate} training/coref/model-best training/coref/ontogum/test -o training/coref/scores.json
    deps: ["configs/coref.cfg", "training/coref/ontogum/train", "training/coref/ontogum/dev", "training/coref/ontogum/test"]
    outputs: [training/coref/model-best, training/coref/scores.json]

  - name: aligner
    help: XL-WA, English and Spanish
    script:
      - ${vars.train} configs/aligner.cfg -o training/aligner
        --paths.train ${vars.xl_wa}/train.tsv --paths.dev ${vars.xl_wa}/dev.tsv
      - ${vars.evaluate} training/aligner/model-best ${vars.xl_wa}/test.tsv -o training/aligner/scores.json
    deps: ["configs/aligner.cfg", "${vars.xl_wa}/train.tsv", "${vars.xl_wa}/dev.tsv", "${vars.xl_wa}/test.tsv"]
    outputs: [training/aligner/model-best, training/aligner/scores.json]

  - name: ngram_lm
    help: WikiText-2
    script:
      - ${vars.train} configs/ngram_lm.cfg -o training/ngram_lm
        --paths.train ${vars.made}/wikitext/lines-train.txt --paths.dev ${vars.made}/wikitext/lines-valid.txt
      - ${vars.evaluate} training/ngram_lm/model-best ${vars.made}/wikitext/lines-test.txt -o training/ngram_lm/scores.json
    deps: ["configs/ngram_lm.cfg", "${vars.made}/wikitext/lines-train.txt", "${vars.made}/wikitext/lines-valid.txt", "${vars.made}/wikitext/lines-test.txt"]
    outputs: [training/ngram_lm/model-best, training/ngram_lm/scores.json]

  - name: doc_vectors
    help: WikiText-2's sections
    script:
      - ${vars.train} configs/doc_vectors.cfg -o training/doc_vectors
        --paths.train ${vars.made}/wikitext/sections-train.txt --paths.dev ${vars.made}/wikitext/sections-valid.txt
      - ${vars.evaluate} training/doc_vectors/model-best ${vars.made}/wikitext/sections-test.txt -o training/doc_vectors/scores.json
    deps: ["configs/doc_vectors.cfg", "${vars.made}/wikitext/sections-train.txt", "${vars.made}/wikitext/sections-valid.txt", "${vars.made}/wikitext/sections-test.txt"]
    outputs: [training/doc_vectors/model-best, training/doc_vectors/scores.json]

  - name: topics
    help: WikiText-2's sections
    script:
      - ${vars.train} configs/topics.cfg -o training/topics
        --paths.train ${vars.made}/wikitext/sections-train.txt --paths.dev ${vars.made}/wikitext/sections-valid.txt
      - ${vars.evaluate} training/topics/model-best ${vars.made}/wikitext/sections-test.txt -o training/topics/scores.json
    deps: ["configs/topics.cfg", "${vars.made}/wikitext/sections-train.txt", "${vars.made}/wikitext/sections-valid.txt", "${vars.made}/wikitext/sections-test.txt"]
    outputs: [training/topics/model-best, training/topics/scores.json]

  - name: translator
    help: Multi30k, German to English
    script:
      - ${vars.train} configs/translator.cfg -o training/translator --paths.train_target ${vars.multi30k}/train.lc.norm.tok.en --paths.dev_target ${vars.multi30k}/val.lc.norm.tok.en
        --paths.train ${vars.multi30k}/train.lc.norm.tok.de --paths.dev ${vars.multi30k}/val.lc.norm.tok.de
      - ${vars.evaluate} training/translator/model-best ${vars.multi30k}/test_2016_flickr.lc.norm.tok.de -o training/translator/scores.json --target ${vars.multi30k}/test_2016_flickr.lc.norm.tok.en
    deps: ["configs/translator.cfg", "${vars.multi30k}/train.lc.norm.tok.de", "${vars.multi30k}/val.lc.norm.tok.de", "${vars.multi30k}/test_2016_flickr.lc.norm.tok.de", "${vars.multi30k}/train.lc.norm.tok.en", "${vars.multi30k}/val.lc.norm.tok.en", "${vars.multi30k}/test_2016_flickr.lc.norm.tok.en"]
    outputs: [training/translator/model-best, training/translator/scores.json]

  - name: neural_lm
    help: WikiText-2
    script:
      - ${vars.train} configs/neural_lm.cfg -o training/neural_lm --gpu-id ${vars.gpu_id}
        --paths.train ${vars.made}/wikitext/lines-train.txt --paths.dev ${vars.made}/wikitext/lines-valid.txt
      - ${vars.evaluate} training/neural_lm/model-best ${vars.made}/wikitext/lines-test.txt -o training/neural_lm/scores.json
    deps: ["configs/neural_lm.cfg", "${vars.made}/wikitext/lines-train.txt", "${vars.made}/wikitext/lines-valid.txt", "${vars.made}/wikitext/lines-test.txt"]
    outputs: [training/neural_lm/model-best, training/neural_lm/scores.json]

  - name: seq2seq
    help: Multi30k, German to English
    script:
      - ${vars.train} configs/seq2seq.cfg -o training/seq2seq --paths.train_target ${vars.multi30k}/train.lc.norm.tok.en --paths.dev_target ${vars.multi30k}/val.lc.norm.tok.en --gpu-id ${vars.gpu_id}
        --paths.train ${vars.multi30k}/train.lc.norm.tok.de --paths.dev ${vars.multi30k}/val.lc.norm.tok.de
      - ${vars.evaluate} training/seq2seq/model-best ${vars.multi30k}/test_2016_flickr.lc.norm.tok.de -o training/seq2seq/scores.json --target ${vars.multi30k}/test_2016_flickr.lc.norm.tok.en
    deps: ["configs/seq2seq.cfg", "${vars.multi30k}/train.lc.norm.tok.de", "${vars.multi30k}/val.lc.norm.tok.de", "${vars.multi30k}/test_2016_flickr.lc.norm.tok.de", "${vars.multi30k}/train.lc.norm.tok.en", "${vars.multi30k}/val.lc.norm.tok.en", "${vars.multi30k}/test_2016_flickr.lc.norm.tok.en"]
    outputs: [training/seq2seq/model-best, training/seq2seq/scores.json]

  - name: transformer_seq2seq
    help: Multi30k, German to English
    script:
      - ${vars.train} configs/transformer_seq2seq.cfg -o training/transformer_seq2seq --paths.train_target ${vars.multi30k}/train.lc.norm.tok.en --paths.dev_target ${vars.multi30k}/val.lc.norm.tok.en --gpu-id ${vars.gpu_id}
        --paths.train ${vars.multi30k}/train.lc.norm.tok.de --paths.dev ${vars.multi30k}/val.lc.norm.tok.de
      - ${vars.evaluate} training/transformer_seq2seq/model-best ${vars.multi30k}/test_2016_flickr.lc.norm.tok.de -o training/transformer_seq2seq/scores.json --target ${vars.multi30k}/test_2016_flickr.lc.norm.tok.en
    deps: ["configs/transformer_seq2seq.cfg", "${vars.multi30k}/train.lc.norm.tok.de", "${vars.multi30k}/val.lc.norm.tok.de", "${vars.multi30k}/test_2016_flickr.lc.norm.tok.de", "${vars.multi30k}/train.lc.norm.tok.en", "${vars.multi30k}/val.lc.norm.tok.en", "${vars.multi30k}/test_2016_flickr.lc.norm.tok.en"]
    outputs: [training/transformer_seq2seq/model-best, training/transformer_seq2seq/scores.json]

  - name: summary
    help: Stack Exchange's titles
    script:
      - ${vars.train} configs/summary.cfg -o training/summary --gpu-id ${vars.gpu_id}
        --paths.train ${vars.made}/sequences/titles-train.tsv --paths.dev ${vars.made}/sequences/titles-dev.tsv
      - ${vars.evaluate} training/summary/model-best ${vars.made}/sequences/titles-test.tsv -o training/summary/scores.json
    deps: ["configs/summary.cfg", "${vars.made}/sequences/titles-train.tsv", "${vars.made}/sequences/titles-dev.tsv", "${vars.made}/sequences/titles-test.tsv"]
    outputs: [training/summary/model-best, training/summary/scores.json]

  - name: transformer
    help: UD English-EWT
    script:
      - ${vars.train} configs/transformer.cfg -o training/transformer --gpu-id ${vars.gpu_id}
        --paths.train ${vars.ewt}-train.conllu --paths.dev ${vars.ewt}-dev.conllu
      - ${vars.evaluate} training/transformer/model-best ${vars.ewt}-test.conllu -o training/transformer/scores.json
    deps: ["configs/transformer.cfg", "${vars.ewt}-train.conllu", "${vars.ewt}-dev.conllu", "${vars.ewt}-test.conllu"]
    outputs: [training/transformer/model-best, training/transformer/scores.json]

  - name: transformer_ner
    help: Universal NER
    script:
      - ${vars.train} configs/transformer_ner.cfg -o training/transformer_ner --vars.ignore OTH --gpu-id ${vars.gpu_id}
        --paths.train ${vars.uner}/prerelease-2022-12-02/en_ewt-ud-train.iob2 --paths.dev ${vars.uner}/en_ewt-ud-dev.iob2
      - ${vars.evaluate} training/transformer_ner/model-best ${vars.uner}/en_ewt-ud-test.iob2 -o training/transformer_ner/scores.json
    deps: ["configs/transformer_ner.cfg", "${vars.uner}/prerelease-2022-12-02/en_ewt-ud-train.iob2", "${vars.uner}/en_ewt-ud-dev.iob2", "${vars.uner}/en_ewt-ud-test.iob2"]
    outputs: [training/transformer_ner/model-best, training/transformer_ner/scores.json]

  - name: transformer_textcat
    help: SST-2
    script:
      - ${vars.train} configs/transformer_textcat.cfg -o training/transformer_textcat --gpu-id ${vars.gpu_id}
        --paths.train ${vars.made}/sst-2/train.csv --paths.dev ${vars.made}/sst-2/dev.csv
      - ${vars.evaluate} training/transformer_textcat/model-best ${vars.made}/sst-2/test.csv -o training/transformer_textcat/scores.json
    deps: ["configs/transformer_textcat.cfg", "${vars.made}/sst-2/train.csv", "${vars.made}/sst-2/dev.csv", "${vars.made}/sst-2/test.csv"]
    outputs: [training/transformer_textcat/model-best, training/transformer_textcat/scores.json]

  - name: transformer_coref
    help: OntoGUM
    script:
      - ${vars.train} configs/transformer_coref.cfg -o training/transformer_coref --gpu-id ${vars.gpu_id}
        --paths.train training/coref/ontogum/train --paths.dev training/coref/ontogum/dev
      - ${vars.evaluate} training/transformer_coref/model-best training/coref/ontogum/test -o training/transformer_coref/scores.json
    deps: ["configs/transformer_coref.cfg", "training/coref/ontogum/train", "training/coref/ontogum/dev", "training/coref/ontogum/test"]
    outputs: [training/transformer_coref/model-best, training/transformer_coref/scores.json]

  - name: transfer
    help: Multi30k, English to German
    script:
      - ${vars.train} configs/transfer.cfg -o training/transfer --paths.train_target ${vars.multi30k}/train.lc.norm.tok.de --paths.dev_target ${vars.multi30k}/val.lc.norm.tok.de
        --paths.train ${vars.multi30k}/train.lc.norm.tok.en --paths.dev ${vars.multi30k}/val.lc.norm.tok.en
      - ${vars.evaluate} training/transfer/model-best ${vars.multi30k}/test_2016_flickr.lc.norm.tok.en -o training/transfer/scores.json --target ${vars.multi30k}/test_2016_flickr.lc.norm.tok.de
    deps: ["configs/transfer.cfg", "${vars.multi30k}/train.lc.norm.tok.en", "${vars.multi30k}/val.lc.norm.tok.en", "${vars.multi30k}/test_2016_flickr.lc.norm.tok.en", "${vars.multi30k}/train.lc.norm.tok.de", "${vars.multi30k}/val.lc.norm.tok.de", "${vars.multi30k}/test_2016_flickr.lc.norm.tok.de"]
    outputs: [training/transfer/model-best, training/transfer/scores.json]

  - name: qa
    help: SQuAD's dev file, split by article
    script:
      - ${vars.train} configs/qa.cfg -o training/qa
        --paths.train ${vars.made}/squad/part-train.json --paths.dev ${vars.made}/squad/part-dev.json
      - ${vars.evaluate} training/qa/model-best ${vars.made}/squad/part-test.json -o training/qa/scores.json
    deps: ["configs/qa.cfg", "${vars.made}/squad/part-train.json", "${vars.made}/squad/part-dev.json", "${vars.made}/squad/part-test.json"]
    outputs: [training/qa/model-best, training/qa/scores.json]

  - name: neural_qa
    help: SQuAD
    script:
      - ${vars.train} configs/neural_qa.cfg -o training/neural_qa --gpu-id ${vars.gpu_id}
        --paths.train ${vars.made}/squad/train.json --paths.dev ${vars.made}/squad/dev.json
      - ${vars.evaluate} training/neural_qa/model-best ${vars.made}/squad/test.json -o training/neural_qa/scores.json
    deps: ["configs/neural_qa.cfg", "${vars.made}/squad/train.json", "${vars.made}/squad/dev.json", "${vars.made}/squad/test.json"]
    outputs: [training/neural_qa/model-best, training/neural_qa/scores.json]

  - name: transformer_qa
    help: SQuAD
    script:
      - ${vars.train} configs/transformer_qa.cfg -o training/transformer_qa --gpu-id ${vars.gpu_id}
        --paths.train ${vars.made}/squad/train.json --paths.dev ${vars.made}/squad/dev.json
      - ${vars.evaluate} training/transformer_qa/model-best ${vars.made}/squad/test.json -o training/transformer_qa/scores.json
    deps: ["configs/transformer_qa.cfg", "${vars.made}/squad/train.json", "${vars.made}/squad/dev.json", "${vars.made}/squad/test.json"]
    outputs: [training/transformer_qa/model-best, training/transformer_qa/scores.json]

  - name: kb_qa
    help: GeoQuery
    script:
      - ${vars.train} configs/kb_qa.cfg -o training/kb_qa --paths.facts ${vars.made}/facts/geobase.tsv
        --paths.train ${vars.made}/facts/geoquery-forms-train.jsonl --paths.dev ${vars.made}/facts/geoquery-forms-dev.jsonl
      - ${vars.evaluate} training/kb_qa/model-best ${vars.made}/facts/geoquery-forms-test.jsonl -o training/kb_qa/scores.json
    deps: ["configs/kb_qa.cfg", "${vars.made}/facts/geoquery-forms-train.jsonl", "${vars.made}/facts/geoquery-forms-dev.jsonl", "${vars.made}/facts/geoquery-forms-test.jsonl", "${vars.made}/facts/geobase.tsv"]
    outputs: [training/kb_qa/model-best, training/kb_qa/scores.json]

  - name: pairs
    help: SICK
    script:
      - ${vars.train} configs/pairs.cfg -o training/pairs --gpu-id ${vars.gpu_id}
        --paths.train ${vars.made}/pairs/sick-train.csv --paths.dev ${vars.made}/pairs/sick-dev.csv
      - ${vars.evaluate} training/pairs/model-best ${vars.made}/pairs/sick-test.csv -o training/pairs/scores.json
    deps: ["configs/pairs.cfg", "${vars.made}/pairs/sick-train.csv", "${vars.made}/pairs/sick-dev.csv", "${vars.made}/pairs/sick-test.csv"]
    outputs: [training/pairs/model-best, training/pairs/scores.json]

  - name: dssm
    help: SQuAD's questions and paragraphs
    script:
      - ${vars.train} configs/dssm.cfg -o training/dssm --gpu-id ${vars.gpu_id}
        --paths.train ${vars.made}/pairs/paragraphs-train.csv --paths.dev ${vars.made}/pairs/paragraphs-dev.csv
      - ${vars.evaluate} training/dssm/model-best ${vars.made}/pairs/paragraphs-test.csv -o training/dssm/scores.json
    deps: ["configs/dssm.cfg", "${vars.made}/pairs/paragraphs-train.csv", "${vars.made}/pairs/paragraphs-dev.csv", "${vars.made}/pairs/paragraphs-test.csv"]
    outputs: [training/dssm/model-best, training/dssm/scores.json]

  - name: conv_ranker
    help: TrecQA
    script:
      - ${vars.train} configs/conv_ranker.cfg -o training/conv_ranker --gpu-id ${vars.gpu_id}
        --paths.train ${vars.made}/pairs/trecqa-train.csv --paths.dev ${vars.made}/pairs/trecqa-dev.csv
      - ${vars.evaluate} training/conv_ranker/model-best ${vars.made}/pairs/trecqa-test.csv -o training/conv_ranker/scores.json
    deps: ["configs/conv_ranker.cfg", "${vars.made}/pairs/trecqa-train.csv", "${vars.made}/pairs/trecqa-dev.csv", "${vars.made}/pairs/trecqa-test.csv"]
    outputs: [training/conv_ranker/model-best, training/conv_ranker/scores.json]

  - name: transformer_pairs
    help: SICK
    script:
      - ${vars.train} configs/transformer_pairs.cfg -o training/transformer_pairs --gpu-id ${vars.gpu_id}
        --paths.train ${vars.made}/pairs/sick-train.csv --paths.dev ${vars.made}/pairs/sick-dev.csv
      - ${vars.evaluate} training/transformer_pairs/model-best ${vars.made}/pairs/sick-test.csv -o training/transformer_pairs/scores.json
    deps: ["configs/transformer_pairs.cfg", "${vars.made}/pairs/sick-train.csv", "${vars.made}/pairs/sick-dev.csv", "${vars.made}/pairs/sick-test.csv"]
    outputs: [training/transformer_pairs/model-best, training/transformer_pairs/scores.json]

  # Up to here, scripts/write_recipes.py writes them.

  - name: results
    help: Write their scores to docs/results.md
    script:
      - python scripts/write_results.py
    no_skip: true

  - name: test-gpu
    help: Hold every network on the GPU to its results on the CPU
    script:
      - python -P -c "import spacy; spacy.require_gpu()"
      - pytest -m gpu
    no_skip: true

  - name: time-gpu
    help: Time every network on the GPU, and write the figures into the manual
    script:
      - python benchmarks/run.py devices transformers.on_a_gpu generation.on_a_gpu
    no_skip: true

  - name: compare-translations
    help: Translate the test set by phrases and word by word, and print the BLEU of both
    script:
      - python -P -m spacy_classic translate training/translator/model-best
        ${vars.multi30k}/test_2016_flickr.lc.norm.tok.de -o training/translator/phrases.en
      - python -P -m spacy_classic translate training/translator/model-best
        ${vars.multi30k}/test_2016_flickr.lc.norm.tok.de -o training/translator/words.en --word-by-word
      - python -P scripts/score_translations.py ${vars.multi30k}/test_2016_flickr.lc.norm.tok.en
        training/translator/phrases.en training/translator/words.en
    deps: [training/translator/model-best]
    outputs: [training/translator/phrases.en, training/translator/words.en]

  # The rest are the steps of `bundle`.
  - name: induce-lexicon
    help: Induce the sentiment of English words from WordNet
    script:
      - python -P scripts/induce_lexicon.py assets/wordnet-3.0 assets/english-text
        spacy_classic/models/en/sentiment_lexicon/weights.model
    no_skip: true

  - name: train-senses
    help: Train Lesk and the classifiers of senses on SemCor, after the bundled pipes
    script:
      - ${vars.train} configs/lesk.cfg -o training/senses/lesk --paths.wordnet assets/wordnet-3.0
        --paths.train assets/semcor-3.0 --paths.dev assets/wsd-eval-raganato/semeval2007
      - ${vars.train} configs/wsd.cfg -o training/senses/wsd --paths.wordnet assets/wordnet-3.0
        --paths.train assets/semcor-3.0 --paths.dev assets/wsd-eval-raganato/semeval2007
    no_skip: true

  - name: install-senses
    help: Copy their weights into the package's source
    script:
      - python -P scripts/install_weights.py senses
    no_skip: true

  - name: learn-people
    help: Learn which names are men's or women's and which nouns are people, into the package's source
    script:
      - python -P scripts/learn_people.py assets/english-text
    no_skip: true

  - name: split-coref
    help: Gather the coreference corpora into training, dev and test sets
    script:
      - python scripts/split_coref.py ontogum litbank english
    deps: [assets/gum/coref/ontogum/conllu, assets/litbank-coref/conll, assets/litbank-coref/litbank_tenfold_splits,
      assets/gap-coreference/gap-development.tsv]
    no_skip: true

  - name: train-coref
    help: Train the English coreference, after the bundled pipes
    script:
      - ${vars.train} configs/coref.cfg -o training/english-coref/coref
        --paths.train training/coref/english/train --paths.dev training/coref/english/dev
        --training.max_steps 1500 --training.patience 0 --training.eval_frequency 300
    no_skip: true

  - name: install-coref
    help: Copy its weights into the package's source
    script:
      - python -P scripts/install_weights.py coref
    no_skip: true

  - name: train-reader
    help: Train the ranker of answers on SQuAD, after the bundled pipes, into the package's source
    script:
      - ${vars.train} configs/qa.cfg -o training/english-qa/qa
        --paths.train ${vars.squad_train} --paths.dev assets/demo/questions.jsonl
      - python -P scripts/install_weights.py qa
    no_skip: true

  # The long steps of `bundle` are skipped if their inputs have not changed. After a change to the
  # code, pass --force.
  - name: learn-words
    help: Fetch the sample of Wikipedia, and learn word clusters from it and the other plain text
    script:
      - python scripts/fetch_wikipedia.py
      - python -P -m spacy_classic words ${vars.text} --max-words 120000 -o ${vars.words}
    deps: [assets/english-text]
    outputs: ["${vars.words}"]

  - name: learn-vectors
    help: Learn the word vectors of both pipelines from the same text
    script:
      - python -P -m spacy_classic vectors ${vars.text} --method cbow --dimensions 200 --epochs 8
        -o training/en/vectors/cbow.bin
      - python -P -m spacy_classic vectors ${vars.text} --dimensions 128 --epochs 8
        -o training/en/vectors/skipgram.bin
    deps: [assets/english-text]
    outputs: [training/en/vectors/cbow.bin, training/en/vectors/skipgram.bin]

  - name: ask-teacher
    help: Label the treebank's words with en_core_web_trf, and the plain text unless assets/english-silver is there
    script:
      - ${vars.teacher_python} -P scripts/ask_teacher.py treebank text
    no_skip: true

  - name: gather-teacher
    help: Convert the silver to .spacy files
    script:
      - python scripts/gather_silver.py
    no_skip: true

  - name: gather-silver
    help: Turn the silver into UD, and add the kinds of sentence that it lacks, and Few-NERD's names
    script:
      - python scripts/rewriting.py web
      - python scripts/gather_names.py
      - python scripts/convert_silver.py
      - python scripts/rewriting.py ud
    deps: [assets/english-silver, assets/few-nerd, "${vars.silver}/teacher-train.spacy", "${vars.words}"]
    outputs: ["${vars.silver}/web", "${vars.silver}/ud", "${vars.silver}/names"]

  - name: train-english
    help: Train the tokenizer, the CRF tagger, the lemmatizer and the parser of `en`, on the treebank and the silver
    script:
      - python -P scripts/contract_auxiliaries.py
      - ${vars.train} configs/pipeline.cfg -o training/en/pipeline
        --paths.train ${vars.trees}/english/contracted.conllu --paths.dev ${vars.trees}/english/dev.conllu
        --paths.silver ${vars.silver}/ud/train --corpora.silver.gold_preproc true
        --initialize.tokenizer.text assets/english-text
        --initialize.components.classic_lemmatizer.wordnet assets/wordnet-3.0
        --components.classic_crf_tagger.model.silver_weight 0.25 ${vars.tagger}
        --components.classic_dep_parser.model.epochs 12 --components.classic_dep_parser.model.beam_epochs 9 ${vars.parser}
    deps: ["${vars.trees}/english/train.conllu", "${vars.silver}/ud", "${vars.words}"]
    outputs: [training/en/pipeline/model-best]

  - name: train-web
    help: Train the tagger and the parser of `en_web` on the teacher's labels
    script:
      - ${vars.train} configs/dep_parser.cfg -o training/en_web/parser --vars.gold_preproc true
        --paths.train ${vars.silver}/web/train --paths.dev ${vars.silver}/web/dev
        --components.classic_crf_tagger.model.epochs 4 ${vars.tagger}
        --components.classic_dep_parser.model.epochs 4 --components.classic_dep_parser.model.beam_epochs 3 ${vars.parser}
    deps: ["${vars.silver}/web", "${vars.words}"]
    outputs: [training/en_web/parser/model-best]

  - name: train-ner
    help: Train the entity recogniser of both pipelines on the teacher's labels, and on Few-NERD, which weighs less
    script:
      - ${vars.train} configs/ner.cfg -o training/en/ner --vars.gold_preproc true
        --paths.train ${vars.silver}/web/train --paths.dev ${vars.silver}/web/dev
        --paths.silver ${vars.silver}/names --components.classic_ner.model.silver_weight 0.3
        --components.classic_ner.model.knowledge ${vars.words} --components.classic_ner.model.max_size 3.2
        --components.classic_ner.model.epochs 6 --components.classic_ner.model.rate 0.12
        --components.classic_ner.model.dropout 0.3
    deps: ["${vars.silver}/web", "${vars.silver}/names", "${vars.words}"]
    outputs: [training/en/ner/model-best]

  - name: train-small
    help: Train the senter, the HMM and MEMM taggers, the chunker, and the lemmatizer of `en_web`
    script:
      - python -P scripts/gather_sentences.py
      - ${vars.train} configs/senter.cfg -o training/en/senter --paths.text assets/english-text
        --paths.train ${vars.trees}/english/sentences.conllu --paths.dev ${vars.trees}/english/dev.conllu
      - ${vars.train} configs/hmm_tagger.cfg -o training/en/hmm_tagger
        --paths.train ${vars.trees}/english/train.conllu --paths.dev ${vars.trees}/english/dev.conllu
      - ${vars.train} configs/memm_tagger.cfg -o training/en/memm_tagger
        --components.classic_memm_tagger.model.knowledge ${vars.words}
        --components.classic_memm_tagger.model.max_size 0.7
        --paths.train ${vars.trees}/english/train.conllu --paths.dev ${vars.trees}/english/dev.conllu
      - ${vars.train} configs/chunker.cfg -o training/en/chunker
        --components.classic_chunker.model.knowledge ${vars.words} --components.classic_chunker.model.max_size 0.6
        --paths.train ${vars.trees}/english/train.ptb --paths.dev ${vars.trees}/english/dev.ptb
      - ${vars.train} configs/lemmatizer.cfg -o training/en_web/lemmatizer --vars.gold_preproc true
        --components.classic_crf_tagger.model.epochs 1
        --initialize.components.classic_lemmatizer.wordnet assets/wordnet-3.0
        --paths.train ${vars.silver}/web/train/treebank-001.spacy --paths.dev ${vars.silver}/web/dev
    deps: ["${vars.trees}/english/train.conllu", "${vars.trees}/english/train.ptb", "${vars.words}"]
    outputs: [training/en/chunker/model-best, training/en_web/lemmatizer/model-best]

  - name: train-trees
    help: Train the constituency parsers on MASC and the free genres of GUM
    script:
      - ${vars.train} configs/pcfg_parser.cfg -o training/en/pcfg_parser
        --paths.train ${vars.trees}/english/train.ptb --paths.dev ${vars.trees}/english/dev.ptb
      - ${vars.train} configs/history_parser.cfg -o training/en/history_parser
        --paths.train ${vars.trees}/english/train.ptb --paths.dev ${vars.trees}/english/dev.ptb
        --components.classic_history_parser.model.max_size 1.6
    deps: ["${vars.trees}/english/train.ptb"]
    outputs: [training/en/pcfg_parser/model-best, training/en/history_parser/model-best]

  - name: install-english
    help: Copy the trained weights into the package's source
    script:
      - python -P scripts/install_weights.py english
    no_skip: true

  - name: evaluate-english
    help: Score the bundled pipeline on the test set, from raw text
    script:
      - ${vars.evaluate} training/en/pipeline/model-best ${vars.ewt}-test.conllu -o training/en/scores.json
    deps: [training/en/pipeline/model-best, "${vars.ewt}-test.conllu"]
    outputs: [training/en/scores.json]
