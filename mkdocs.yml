# The manual as a site: `mkdocs serve` shows it, and `mkdocs build` writes it to build/site/.
site_name: spacy-classic
site_description: The classic models of NLP as fast, trainable spaCy components
site_dir: build/site
strict: true
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

# It brings in the pages that lie outside docs/, and writes a page for each component.
hooks: [scripts/mkdocs_hooks.py]
watch: [README.md, CHANGELOG.md, CONTRIBUTING.md, spacy_classic]

# A page's title is its first heading. The README's tables list the same pages in the same order.
nav:
  - Home: index.md
  - Tutorials:
      - first-entity-model.md
      - reviews-to-topics.md
      - training.md
      - fine-tuning.md
      - distilling.md
      - en-core-web.md
      - moving.md
      - classroom.md
      - extending.md
  - Tasks:
      - tokenization.md
      - tagging.md
      - entities.md
      - dependencies.md
      - constituency.md
      - grammars.md
      - sentiment.md
      - aspects.md
      - classification.md
      - senses.md
      - coreference.md
      - people.md
      - words.md
      - vectors.md
      - topics.md
      - search.md
      - pairs.md
      - questions.md
      - knowledge-bases.md
      - language-models.md
      - neural-language-models.md
      - alignment.md
      - translation.md
      - seq2seq.md
      - neural.md
      - transformers.md
      - reasons.md
      - scale.md
  - Reference:
      - components.md
      - commands.md
      - formats.md
      - api.md
      - results.md
      - benchmarks.md
      - model-card.md
      - architecture.md
      - contributing.md
      - changelog.md

theme:
  name: material
  font: false # so that no page asks another host for anything
  features:
    - content.code.copy
    - navigation.footer
    - navigation.tabs
    - search.highlight
    - search.suggest

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 4

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            allow_inspection: false
            extensions: [griffe_inherited_docstrings, scripts/docstring_lists.py]
            group_by_category: false
            heading_level: 3
            inherited_members: true
            line_length: 76
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_if_no_docstring: true
            show_labels: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
            show_symbol_type_heading: true
            signature_crossrefs: true
