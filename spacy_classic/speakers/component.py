"""The component `classic_speakers`, which writes `doc.spans["speakers"]`."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from spacy.language import Language
from spacy.scorer import Scorer
from spacy.tokens import Doc
from spacy.training import Example

from ..core.model import Model
from ..core.pipe import BasePipe
from ..core.quotations import SPEAKERS, set_quotations
from .attribution import Quotation, attribute
from .cast import Mention
from .quotations import may_quote


class Speakers(BasePipe[Model]):
    """Finds quotations and who speaks them, by rules."""

    factory = "classic_speakers"
    model_class = Model

    def default_model(self) -> Model:
        return Model({"rules": "en"})

    def annotate(self, docs: Sequence[Doc], model: Model) -> None:
        for doc in docs:
            if self.overwrite or SPEAKERS not in doc.spans:
                found = attribute(doc, text) if may_quote(text := doc.text) else []
                set_quotations(doc, list(map(_row, found)))

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        """Do nothing, since it has nothing to learn."""

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """Return the precision, recall and F1 of the labelled quotations."""
        return Scorer.score_spans(
            examples,
            f"spans_{SPEAKERS}",
            getter=lambda doc, _: doc.spans.get(SPEAKERS, ()),
            has_annotation=lambda doc: SPEAKERS in doc.spans,
            allow_overlap=True,
        )


def _row(quotation: Quotation) -> tuple:
    def extent(mention: Mention | None) -> tuple[int, int] | None:
        return (mention.start, mention.end) if mention else None

    source = quotation.source
    name = source.person.name if source and source.person else ""
    return quotation.start, quotation.end, name, extent(source), extent(quotation.addressee)
