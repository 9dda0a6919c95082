"""Teaching the parser, from forms or from answers alone.

An example is a question with the chains that would be right for it. Training raises their total
probability, whichever words their steps take. From answers alone, the chains are the paths from one
of the question's names that come closest to the answers.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from ..errors import ClassicError
from ..features.vocabulary import Vocabulary
from ..io.progress import progress
from .chart import Weights, expectations, word_shares
from .execution import Execution
from .forms import INNER, OTHER, OTHERS, OWN, Form, hole, operator
from .graph import ALIASES, LABELS, Graph, letters
from .linking import NAME, NUMBER, Linker, Mention, Question
from .matching import NameMatcher
from .parser import (
    ANCHOR,
    FITS,
    IS_LAST,
    IS_USED,
    SPECIAL,
    ChainParser,
    Features,
    ParserState,
    question_features,
    step_parts,
    word_features,
)

MAX_PATH, MAX_CHAINS, MAX_STEPS = 3, 12, 400
PER_WORDING = 4  # questions that differ only in their names
MIN_F1 = 0.5
RATE, MIN_UPDATES = 0.3, 1500
WIDE = 3000  # a path goes on only from fewer nodes

Chain = tuple[str, ...]


class Labelled(NamedTuple):
    """A question with its answers, its form, or both."""

    text: str
    answers: list[str] | None
    form: Form | None


class Lesson(NamedTuple):
    """A question, the place of the name from which its chains start or -1, and those."""

    question: Question
    place: int
    chains: list[Chain]


def lessons(examples: Sequence[Labelled], linker: Linker) -> list[Lesson]:
    """Return what can be learned from the examples. Some answers are reached by no path."""
    found, wordings = [], defaultdict(list)
    for text, answers, form in examples:
        if form:
            found.append(_from_form(text, form, linker))
        elif answers and (mentions := linker.mentions(text)):
            wordings[tuple(linker.question(text, mentions[:1]).stems)].append(
                (text, answers, mentions)
            )
    for group in progress(wordings.values(), desc="finding paths", unit=" wordings"):
        own = [lesson for row in group[:PER_WORDING] if (lesson := _from_answers(linker, *row))]
        shared = set.intersection(*(set(lesson.chains) for lesson in own)) if own else set()
        for lesson in own:
            chains = sorted(shared or lesson.chains, key=lambda chain: (len(chain), chain))
            found.append(lesson._replace(chains=chains[:MAX_CHAINS]))
    return found


def _from_form(text: str, form: Form, linker: Linker) -> Lesson:
    """The chain leads to the deepest name of the question, or else to the last or deepest leaf."""
    named: dict[Form, tuple[Mention, str]] = {}
    for mention in linker.mentions(text):
        nodes = {node: Form("entity", linker.graph.nodes[node]) for node in mention.nodes}
        for kind, whole in linker.readings(mention).items():
            labels = [Form("entity", linker.graph.name(node)) for node in nodes]
            for part in (
                [whole, *whole.arguments, *labels, *nodes.values()] if kind != NUMBER else [whole]
            ):
                is_own = part in (whole, *whole.arguments)
                named[part] = (mention, kind) if is_own else named.get(part, (mention, kind))

    def canonical(part: Form) -> Form:
        """The names in an `or` may come in any order."""
        same = (other for other in named if other.name == part.name == "or")
        found = next((other for other in same if set(other.arguments) == set(part.arguments)), None)
        return found or part._replace(arguments=tuple(map(canonical, part.arguments)))

    def paths(part: Form) -> Iterator[list[tuple[Form, int]]]:
        if part in named or not part.arguments:
            yield from [[(part, -1)]] * (part in named or not part.is_relation)
        else:
            yield from (
                [(part, i), *rest]
                for i, inner in enumerate(part.arguments)
                for rest in paths(inner)
            )

    def rank(path: list[tuple[Form, int]]) -> tuple:
        leaf = path[-1][0]
        return leaf in named and leaf.kind != "number", leaf == operator("all"), len(path)

    form = canonical(form)
    *spine, (leaf, _) = max(reversed(list(paths(form))), key=rank)
    used = {part: named[part][0] for path in paths(form) if (part := path[-1][0]) in named}
    own = named[leaf][0] if leaf in named else None
    holes = {part: hole(OWN if mention is own else OTHER) for part, mention in used.items()}
    steps = [f"{ANCHOR}{named[leaf][1]}" if own else str(leaf)]
    for part, i in reversed(spine):
        arguments = [
            hole(INNER) if k == i else a.replaced(holes) for k, a in enumerate(part.arguments)
        ]
        steps.append(str(part._replace(arguments=tuple(arguments))))
    question = linker.question(text, list(set(used.values())))
    return Lesson(
        question, question.places[question.mentions.index(own)] if own else -1, [tuple(steps)]
    )


def _from_answers(
    linker: Linker, text: str, answers: list[str], mentions: list[Mention]
) -> Lesson | None:
    graph, best, most = linker.graph, None, MIN_F1
    is_right, wanted = np.zeros(len(graph.nodes), bool), set(answers)
    for answer in wanted:
        is_right[linker.named(answer)] = True
    for mention in mentions[:3]:
        scored = []
        for kind, form in linker.readings(mention).items():
            start = Execution(graph).value(form)
            start = np.array(mention.nodes, int) if isinstance(start, float) else start
            for steps, nodes in _paths(graph, start, start, (f"{ANCHOR}{kind}",), MAX_PATH):
                right = min(int(is_right[nodes].sum()), len(wanted))
                scored.append((2 * right / (len(nodes) + len(wanted)), steps))
        if scored and (top := max(scored)[0]) > most:
            question, most = linker.question(text, [mention]), top
            best = Lesson(
                question, question.places[0], [steps for f1, steps in scored if f1 == top]
            )
    return best


def _paths(
    graph: Graph, start: ndarray, nodes: ndarray, steps: Chain, left: int
) -> Iterator[tuple[Chain, ndarray]]:
    """Each path with where it ends. After its first step, it leaves out its start."""
    if not left or len(nodes) > WIDE:
        return
    with suppress(ClassicError):
        links, ends = graph.links_from(nodes)
        for link in np.unique(links).tolist():
            if letters(graph.relations[link // 2]) in (*LABELS, *ALIASES):
                continue
            longer = (*steps, str(graph.relation(link, hole(INNER))))
            if len(rest := np.setdiff1d(np.unique(ends[links == link]), start, True)):
                longer += (str(OTHERS),) * (left < MAX_PATH)
                yield longer, rest
                yield from _paths(graph, start, rest, longer, left - 1)


def fit_parser(
    taught: Sequence[Lesson],
    linker: Linker,
    matcher: NameMatcher,
    epochs: int,
    l2: float,
    seed: int,
) -> ParserState:
    """Fit the weights by AdaGrad, and return their mean over the later epochs."""
    chains = [chain for lesson in taught for chain in lesson.chains]
    starts = sorted({chain[0] for chain in chains})
    steps = Vocabulary([*starts, *sorted({step for chain in chains for step in chain[1:]})])
    if len(steps) > MAX_STEPS:
        raise ClassicError(
            f"The forms have {len(steps):,} different steps, and the limit is {MAX_STEPS}. A step "
            "is new for each name in a form that its question does not have."
        )
    names = Vocabulary(f"({name})" for name in SPECIAL)
    for stems in (lesson.question.stems for lesson in taught):
        names.add(question_features(stems))
        names.add(
            f for i in range(len(stems)) for side in (0, 1) for f in word_features(stems, i, side)
        )
    n_parts = step_parts(list(steps)).shape[1]
    W, V = np.zeros((len(names), n_parts), np.float32), np.zeros((n_parts, n_parts), np.float32)
    W[FITS, 0], W[IS_USED, 0] = 4, -2 * np.log(len(steps))
    W[names.get(NAME, []), 0] = -6  # a name is seldom there for nothing
    state: ParserState = {
        "steps": list(steps),
        "n_starts": len(starts),
        "depth": min(max(map(len, chains)) + 1, 50),
        "features": list(names),
        "W": W,
        "V": V,
    }
    parser, random = ChainParser(state, linker, matcher), np.random.default_rng(seed)
    features = [parser.features(lesson.question) for lesson in taught]
    squares, sums = [np.full_like(W, 0.01), np.full_like(V, 0.01)], [0 * W, 0 * V]
    epochs = max(epochs, min(MIN_UPDATES // len(taught), 10 * epochs))
    for epoch in progress(range(epochs), desc="classic_kb_qa", unit=" epochs"):
        for i in random.permutation(len(taught)).tolist():
            gradients = _gradients(parser, features[i], taught[i], steps)
            for array, square, rows, gradient in zip(
                (W, V), squares, (features[i].rows, slice(None)), gradients, strict=True
            ):
                gradient += l2 * array[rows] * (array is W or 0.05)
                square[rows] += gradient**2
                array[rows] -= RATE * gradient / np.sqrt(square[rows])
        if epoch >= epochs // 2:
            sums = [sums[0] + W, sums[1] + V]
    W[:], V[:] = (total.clip(-1e4, 1e4) / (epochs - epochs // 2) for total in sums)
    return state


def _gradients(
    parser: ChainParser, features: Features, lesson: Lesson, steps: Vocabulary[str]
) -> tuple[ndarray, ndarray]:
    """Those of the log loss, by the question's rows of W and by V."""
    weights = parser.weights(features)
    states = steps.find((step for chain in lesson.chains for step in chain), 0)
    is_last = np.concatenate([np.arange(len(c)) == len(c) - 1 for c in lesson.chains])
    starts = weights.starts[states] * np.roll(is_last, 1)[:, None, None]
    if lesson.place >= 0:
        starts *= np.arange(starts.shape[1])[:, None] == lesson.place
    moves = weights.moves[np.ix_(states, states)] * np.eye(len(states), k=1) * ~is_last[:, None]
    own = Weights(
        weights.left[states], weights.right[states], starts, moves, weights.ends[states] * is_last
    )
    _, right = expectations(own, max(map(len, lesson.chains)))
    _, d = expectations(weights, parser.state["depth"])
    for name in ("left", "right", "starts", "ends"):
        np.subtract.at(getattr(d, name), states, getattr(right, name))
    np.subtract.at(d.moves, np.ix_(states, states), right.moves)
    uses = d.moves.sum(axis=0) + d.starts.sum(axis=(1, 2))
    dW = np.outer(features.whole, uses)
    dW[IS_USED], dW[IS_LAST] = uses, d.ends
    for side, shares in enumerate((d.left, d.right)):
        words, dW[side] = word_shares(shares)
        dW += features.sides[side].T @ words.T
        dW[FITS] += (words * features.fits.T).sum(axis=1)
    return dW @ parser.parts, parser.parts.T @ d.moves @ parser.parts
