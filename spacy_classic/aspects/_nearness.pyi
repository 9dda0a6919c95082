from collections.abc import Sequence
from typing import Any

def nearest(
    words: Sequence[Any], opinions: Sequence[Any], phrases: Sequence[Any], reach: float
) -> list[int]: ...
