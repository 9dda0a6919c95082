"""Sparing the commands a cost that srsly has at each use of msgpack.

Each time that it packs or unpacks anything, srsly looks for its hooks among all the installed entry
points and registered functions. spaCy does that for every span group of a Doc that it saves or
loads, where it costs several times as much as the rest of a conversion.
"""

from functools import cache, partial

import srsly


def remember_msgpack_hooks() -> None:
    """Make srsly look its hooks up at their next use, and then not until this is called again.

    Only commands call this, once a pipeline and its code are loaded. A library must leave its
    user's program free to register a hook at any time.
    """
    for registry in (srsly.msgpack_encoders, srsly.msgpack_decoders):
        registry.get_all = cache(partial(type(registry).get_all, registry))
