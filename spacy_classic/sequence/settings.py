"""What the linear taggers, the entity recogniser and the chunker add to a window model:
word knowledge, and the user's feature functions.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, NotRequired, TypedDict

from .. import lexical
from ..errors import ClassicError
from ..features.templates import Template, attribute_names, expand
from ..io.storage import State
from .window import parse_window_templates
from .window_model import WindowSettings


class FeatureFunctions(TypedDict):
    """Those of a labeller's settings that are still read after training."""

    features: list[str]


class LabellerState(TypedDict):
    """The word knowledge, or "bundled", or None. The component adds the settings."""

    knowledge: State | str | None
    settings: NotRequired[FeatureFunctions]


class ResolvedTemplates(NamedTuple):
    """The templates that can be filled, the knowledge that they read, and that as it is kept."""

    templates: list[Template]
    knowledge: lexical.WordKnowledge | None
    saved: State | str | None


@dataclass(frozen=True)
class LabellerSettings(WindowSettings):
    """The settings of a linear labeller.

    knowledge: a file from `spacy-classic words`, "bundled" for any that is bundled, or None.
    large_templates: those that are added for a corpus of a million words or more.
    features: names in spacy.registry.misc of functions from a token to its further features.
    """

    knowledge: str | None = lexical.BUNDLED
    large_templates: Sequence[str] = ()
    features: Sequence[str] = ()
    model_attributes: ClassVar[tuple[str, ...]] = lexical.ATTRIBUTES

    def check(self) -> None:
        if any(isinstance(v, str) for v in (self.features, self.templates, self.large_templates)):
            raise ClassicError("features and templates must be lists.")
        super().check()

    def parsed(self, *, is_large: bool = True) -> list[Template]:
        texts = [*self.templates, *(self.large_templates if is_large else ())]
        return parse_window_templates(texts, self.model_attributes)

    def resolved(
        self,
        lang: str,
        families: Mapping[str, Sequence[str]] | None = None,
        *,
        is_large: bool = False,
    ) -> ResolvedTemplates:
        """Return the templates for a language. `families` spells out further attributes."""
        knowledge = lexical.find_knowledge(self.knowledge, lang)
        parsed = self.parsed(is_large=is_large)
        templates = expand(parsed, {**lexical.families(knowledge), **(families or {})})
        saved = knowledge.for_attributes(attribute_names(templates)) if knowledge else None
        is_bundled = saved and self.knowledge == lexical.BUNDLED
        return ResolvedTemplates(templates, knowledge, lexical.BUNDLED if is_bundled else saved)
