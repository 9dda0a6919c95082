"""CorefUD: CoNLL-U with mention brackets as `Entity=` in MISC, and a Doc for each `newdoc`."""

from .reader import has_mentions, read_corefud, to_coref_doc
from .writer import to_corefud

__all__ = ["has_mentions", "read_corefud", "to_coref_doc", "to_corefud"]
