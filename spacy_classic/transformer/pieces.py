"""Word pieces: a published model's own tokenizer, and the special pieces that frame its input."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy import ndarray

from ..errors import ClassicError
from .extra import library
from .files import ModelFiles

MASKS = ("[MASK]", "<mask>")


class Pieces(NamedTuple):
    """The pieces of a text: their ids, the characters start:end of each, and their letter case."""

    ids: ndarray
    starts: ndarray
    ends: ndarray
    cases: ndarray  # how many capitals each begins with, up to two


class PieceTokenizer:
    """A tokenizer from its JSON. A text that spells a special piece is still just text."""

    def __init__(self, definition: str) -> None:
        self.definition = definition
        try:
            self.tokenizer = tokenizer = library("tokenizers").Tokenizer.from_str(definition)
        except ClassicError:
            raise
        except Exception as error:  # which is all that the library raises
            raise ValueError(f"in the tokenizer, {error}") from None
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True
        added = tokenizer.get_added_tokens_decoder()
        self.specials = [i for i, piece in added.items() if piece.special]
        self.mask = next((i for i in map(tokenizer.token_to_id, MASKS) if i is not None), None)
        self.before, self.after = self._frames("a")
        self._pair_frames = self._frames("a", "a")
        self.pair_end = self._pair_frames[-1]
        # A unigram model has the special pieces among its own, and would find them in a text.
        unknown = tokenizer.token_to_id("<unk>")
        is_found = unknown is not None and self.mask in tokenizer.encode("<mask>").ids
        self._spelled = dict.fromkeys(self.specials, unknown) if is_found else {}
        self.is_uncased = tokenizer.encode("A").ids == tokenizer.encode("a").ids
        self._second_segment = tokenizer.encode("a", "a").type_ids[-1]

    def _frames(self, *texts: str) -> list[list[int]]:
        """The special pieces before, between and after these texts."""
        frames: list[list[int]] = [[]]
        framed, last = self.tokenizer.encode(*texts), None
        for piece, sequence in zip(framed.ids, framed.sequence_ids, strict=True):
            if sequence is None:
                frames[-1].append(piece)
            elif sequence != last:
                frames.append([])
            last = sequence
        return frames

    @property
    def pair_room(self) -> int:
        """How many special pieces a pair of texts takes."""
        return sum(map(len, self._pair_frames))

    def cut(self, text: str) -> Pieces:
        """Return the pieces of a text, without special ones."""
        found = self.tokenizer.encode(text, add_special_tokens=False)
        extents = np.fromiter(chain.from_iterable(found.offsets), np.int64, 2 * len(found))
        starts = extents[::2]
        is_upper = np.char.isupper(np.frombuffer(f"{text}   ".encode("utf-32-le"), "<U1"))
        cases = is_upper[starts] * (1 + is_upper[starts + 1])
        ids = [self._spelled.get(i, i) for i in found.ids] if self._spelled else found.ids
        return Pieces(np.array(ids, np.int64), starts, extents[1::2], cases)

    def cut_masked(self, parts: Sequence[str]) -> Pieces:
        """Return the pieces of some texts with a mask between them, for their ids alone."""
        ids = np.concatenate([np.append(self.cut(part).ids, [self.mask]) for part in parts])[:-1]
        return Pieces(ids, *np.zeros((3, len(ids)), np.int64))

    def frame(self, ids: ndarray) -> ndarray:
        """Return the input for one text's pieces."""
        return np.array([*self.before, *ids.tolist(), *self.after], np.int64)

    def frame_pair(self, first: ndarray, second: ndarray, length: int) -> tuple[ndarray, ndarray]:
        """Return the input for the pieces of two texts, and each piece's segment.

        If they do not fit `length`, it has the end of the first and the start of the second.
        """
        (before, between, after), room = self._pair_frames, length - self.pair_room
        first = first[max(0, len(first) - max(room // 2, room - len(second))) :]
        second = second[: room - len(first)]
        ids = np.array([*before, *first.tolist(), *between, *second.tolist(), *after], np.int64)
        is_second = np.arange(len(ids)) >= len(ids) - len(second) - len(after)
        return ids, is_second * self._second_segment

    def spell(self, ids: Sequence[int]) -> list[str]:
        """Return each piece as text."""
        return [self.tokenizer.decode([i], skip_special_tokens=False).strip() for i in ids]


def read_tokenizer(files: ModelFiles, lowers: bool = False) -> PieceTokenizer:
    """Return a model's tokenizer. With `lowers`, it first puts a text into lower case."""
    tokenizers, settings = library("tokenizers"), files.read_json("tokenizer_config.json", {})
    name = next((n for n in ("tokenizer.json", "vocab.txt", "merges.txt") if files.find(n)), None)
    if settings.get("tokenizer_class") in (
        "BertJapaneseTokenizer",
        "PhobertTokenizer",
        "BertweetTokenizer",
    ):
        name = name if name == "tokenizer.json" else None
    if not name:
        files.require_online()
        raise ClassicError(
            f"{files.name} has no tokenizer that can be read: no tokenizer.json, and no plain "
            "vocab.txt or merges.txt. Save it as tokenizer.json, or choose another model."
        )
    with files.reading(name):
        if name == "tokenizer.json":
            definition = files.require(name).read_text(encoding="utf-8")
        else:
            definition = _assembled(files, name, settings).to_str()
        pieces = PieceTokenizer(definition)
        if _adjust(tokenizer := pieces.tokenizer, settings) or lowers:
            steps = [tokenizers.normalizers.Lowercase()] * lowers
            steps += [tokenizer.normalizer] if tokenizer.normalizer is not None else []
            tokenizer.normalizer = tokenizers.normalizers.Sequence(steps) if steps else None
            return PieceTokenizer(tokenizer.to_str())
        return pieces


def _adjust(tokenizer: Any, settings: dict[str, Any]) -> bool:
    """Let the settings win over tokenizer.json, as in `transformers`. Say if they differed."""
    is_changed = False
    for part, kind, attribute, setting in [
        (tokenizer.normalizer, "BertNormalizer", "lowercase", "do_lower_case"),
        (tokenizer.normalizer, "BertNormalizer", "strip_accents", "strip_accents"),
        (tokenizer.normalizer, "BertNormalizer", "handle_chinese_chars", "tokenize_chinese_chars"),
        (tokenizer.pre_tokenizer, "ByteLevel", "add_prefix_space", "add_prefix_space"),
    ]:
        if type(part).__name__ == kind and settings.get(setting) not in (
            None,
            getattr(part, attribute),
        ):
            setattr(part, attribute, settings[setting])
            is_changed = True
    return is_changed


def _assembled(files: ModelFiles, name: str, settings: dict[str, Any]) -> Any:
    """An older model has only its vocabulary, and its family's usual tokenizer."""
    tokenizers = library("tokenizers")
    if name == "vocab.txt":
        files.require_known("tokenizer_config.json")
        tokenizer = tokenizers.BertWordPieceTokenizer(
            str(files.require(name)),
            lowercase=settings.get("do_lower_case", True),
            strip_accents=settings.get("strip_accents"),
            handle_chinese_chars=settings.get("tokenize_chinese_chars", True),
        )
    else:
        spaced = settings.get("add_prefix_space", False)
        paths = str(files.require("vocab.json")), str(files.require(name))
        tokenizer = tokenizers.ByteLevelBPETokenizer(*paths, add_prefix_space=spaced)
        ends = [(piece, tokenizer.token_to_id(piece)) for piece in ("</s>", "<s>")]
        tokenizer.post_processor = tokenizers.processors.RobertaProcessing(*ends, True, spaced)
        tokenizer.add_special_tokens(["<s>", "<pad>", "</s>", "<unk>", "<mask>"])
    added = files.read_json("added_tokens.json", {})
    tokenizer.add_tokens(sorted(added, key=added.__getitem__))
    return tokenizer


def train_tokenizer(lines: Iterable[str], size: int, lowercase: bool) -> PieceTokenizer:
    """Return BERT's kind of tokenizer, with about `size` pieces learned from some text.

    The library numbers the inner letters in no fixed order, and breaks ties by those numbers. Here
    they are listed for it beforehand, so the same text always gives the same pieces.
    """
    make = partial(library("tokenizers").BertWordPieceTokenizer, lowercase=lowercase)
    learner, stretches = make(), Counter(chain.from_iterable(map(str.split, lines)))
    letters: Counter[str] = Counter()
    for stretch, count in stretches.items():
        letters.update(dict.fromkeys(learner.normalize(stretch).replace(" ", ""), count))
    alphabet = sorted(letters, key=lambda letter: (-letters[letter], letter))[: size // 4]
    specials = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *(f"##{c}" for c in alphabet)]
    learner.train_from_iterator(
        (
            f"{stretch} " * min(1000, count - done)
            for stretch, count in stretches.items()
            for done in range(0, count, 1000)
        ),
        size,
        limit_alphabet=len(alphabet),
        initial_alphabet=alphabet,
        special_tokens=specials,
        show_progress=False,
    )
    return PieceTokenizer(make(learner.get_vocab()).to_str())
