"""What MkDocs needs in order to build the site from Markdown that is written to be read in a clone.

Pages that lie outside docs/ are brought in, and links to and from them are redirected. Each factory
in the entry points gets a reference page, so the package must be installed.
"""

import posixpath
import re
from importlib.metadata import distribution
from pathlib import Path

import spacy
from confection import Config
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

ROOT = Path(__file__).resolve().parents[1]
DOCS = ROOT / "docs"
# The pages outside docs/, and their places in the site. Other linked files keep their paths.
OUTSIDE = {
    ROOT / "README.md": "index.md",
    ROOT / "CHANGELOG.md": "changelog.md",
    ROOT / "CONTRIBUTING.md": "contributing.md",
    ROOT / "spacy_classic/models/en/README.md": "model-card.md",
}
API = "api.md"
# The reference shows only the members that the manual names, since the rest may change. Of a
# component it also shows spaCy's methods, and leaves out these names that other objects have too.
SPACY_METHODS = "labels add_label pipe initialize update to_disk from_disk to_bytes from_bytes"
NAMESAKES = {"beam", "fit", "train", "words", "write"}

LINKED_PATH = re.compile(r"(?<=\]\()[\w./-]+(?=[#)])")
TABLE_ROW = re.compile(r"(?m)^\|.*")
CODE_SPAN = re.compile(r"`[^`]+`")
CODE = re.compile(r"```python\n.*?```|`[^`\n]+`", re.DOTALL)
CALLED_OR_READ = re.compile(r"(?:`(?=\w+\()|(?<=[a-z])\.)([a-z]\w*)")

ENTRY_POINTS = distribution("spacy-classic").entry_points
FACTORIES = sorted(ENTRY_POINTS.select(group="spacy_factories").names)


def on_config(config: MkDocsConfig) -> None:
    """Put the components' pages under the API reference in the nav."""
    (reference,) = (section["Reference"] for section in config.nav if "Reference" in section)
    pages = [{"Functions and classes": API}, *(f"api/{name}.md" for name in FACTORIES)]
    reference[reference.index(API)] = {"API reference": pages}


def on_files(files: Files, config: MkDocsConfig) -> None:
    """Add the outside pages, the files that any page links to, and the components' pages."""
    linked = {
        (page.parent / path).resolve()
        for page in [*OUTSIDE, *DOCS.glob("*.md")]
        for path in LINKED_PATH.findall(page.read_text("utf-8"))
    }
    for file in sorted(linked | set(OUTSIDE)):
        if file.is_file() and not file.is_relative_to(DOCS):
            files.append(File.generated(config, place_in_site(file), abs_src_path=str(file)))
    code = code_in_manual(skip={"architecture.md", "extending.md"})
    methods = set(CALLED_OR_READ.findall(code)) - NAMESAKES
    for name in FACTORIES:
        page = component_page(name, methods)
        files.append(File.generated(config, f"api/{name}.md", content=page))


def on_page_markdown(markdown: str, page: Page, config: MkDocsConfig, files: Files) -> str:
    """Make a page's links and tables work in the site."""
    if page.file.abs_src_path is None:  # a component's page
        return markdown
    folder = Path(page.file.abs_src_path).parent

    def redirect(link: re.Match[str]) -> str:
        target = (folder / link[0]).resolve()
        if not target.is_file():
            return link[0]  # MkDocs reports it
        return posixpath.relpath(place_in_site(target), posixpath.dirname(page.file.src_uri) or ".")

    markdown = TABLE_ROW.sub(unescape_bars, LINKED_PATH.sub(redirect, markdown))
    return fill_reference(markdown) if page.file.src_uri == API else markdown


def place_in_site(file: Path) -> str:
    """Return the path under which MkDocs knows a file of the repository."""
    if file in OUTSIDE:
        return OUTSIDE[file]
    return file.relative_to(DOCS if file.is_relative_to(DOCS) else ROOT).as_posix()


def unescape_bars(row: re.Match[str]) -> str:
    """Drop the backslash that GitHub needs before a bar in a table's code, and MkDocs shows."""
    return CODE_SPAN.sub(lambda code: code[0].replace(r"\|", "|"), row[0])


def code_in_manual(skip: set[str]) -> str:
    """Return the Python examples and the inline code of the pages in docs/, but for some."""
    pages = [page for page in DOCS.glob("*.md") if page.name not in skip]
    return "\n".join(code for page in pages for code in CODE.findall(page.read_text("utf-8")))


def fill_reference(markdown: str) -> str:
    """Link the API reference to the components' pages, and choose its classes' members."""
    links = ", ".join(f"[`{name}`](api/{name}.md)" for name in FACTORIES)
    names = set(re.findall(r"\b[a-z]\w*", code_in_manual(skip={"architecture.md"})))
    options = f"\n    options:\n      filters: ['^({'|'.join(sorted(names))})$']"
    markdown = re.sub(r"(?m)^::: .*", lambda name: name[0] + options, markdown)
    return markdown.replace("<!-- components -->", links)


def component_page(name: str, methods: set[str]) -> str:
    """Return the Markdown of a factory's page: its class, with those methods, and its defaults."""
    nlp = spacy.blank("en")
    component = type(nlp.add_pipe(name))
    defaults = nlp.get_pipe_config(name)
    ours = [base for base in component.__mro__ if base.__module__.startswith("spacy_classic.")]
    defined = {member for base in ours for member in vars(base)}
    spacy_methods = SPACY_METHODS.split()
    ordered = [*sorted(methods.difference(spacy_methods)), *spacy_methods]
    members = [member for member in ordered if member in defined]
    parts = [
        "---\nsearch:\n  boost: 0.3\n---",  # these pages repeat each other, so they rank last
        f"# {name}",
        f'`nlp.add_pipe("{name}")` returns this class. The [table of components](../components.md)'
        " says what it reads and writes, and leads to the page that explains its settings.",
        f"::: {component.__module__}.{component.__name__}\n"
        "    options:\n"
        "      heading_level: 2\n"
        "      show_root_full_path: false\n"
        "      merge_init_into_class: false\n"
        f"      members: [{', '.join(members)}]",
        "## Default config",
        f"```ini\n{config_block(name, defaults)}\n```",
    ]
    return "\n\n".join(parts)


def config_block(name: str, settings: dict) -> str:
    """Return a component's settings as they stand in a config file."""
    text = Config({"components": {name: settings}}).to_str()
    return text.removeprefix("[components]").strip()
