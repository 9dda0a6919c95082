"""Plain PyTorch models of the sizes of our language models and of our sequence to sequence.

They have the same tied adaptive softmax, a fused AdamW, and for decoding a batched beam search
that keeps a Transformer's keys and values.
"""

from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

torch.set_num_threads(1)


class Words(nn.Module):
    """Vectors and a softmax that share their weights, with the parts that one of ours has."""

    def __init__(self, ours: Any) -> None:
        super().__init__()
        self.edges, width = ours.attrs["edges"], ours.get_dim("nI")
        sizes = [(part.get_dim("nI"), part.get_dim("nO")) for part in ours.layers]
        self.parts = nn.ModuleList(nn.Linear(*size) for size in sizes)
        self.narrow = nn.ModuleList(nn.Linear(width, n, bias=False) for n, _ in sizes[1:])

    def tails(self, ids: Tensor) -> Any:
        """Yield each tail's number and layers, which of the ids are in it, and their places."""
        for k, (low, high) in enumerate(pairwise(self.edges[1:])):
            is_in = (ids >= low) & (ids < high)
            yield k, self.parts[k + 1], self.narrow[k], is_in, ids[is_in] - low

    def forward(self, ids: Tensor) -> Tensor:
        """Return the words' vectors."""
        vectors = F.embedding(ids * (ids < self.edges[1]), self.parts[0].weight)
        for _, part, narrow, is_in, places in self.tails(ids):
            vectors[is_in] = (F.embedding(places, part.weight) @ narrow.weight).float()
        return vectors

    def loss(self, hidden: Tensor, ids: Tensor, smoothing: float = 0) -> Tensor:
        """Return the mean loss of some words."""
        in_head, total = ids.clone(), 0
        for k, part, narrow, is_in, places in self.tails(ids):
            in_head[is_in], scores = self.edges[1] + k, part(narrow(hidden[is_in]))
            total += F.cross_entropy(scores, places, reduction="sum", label_smoothing=smoothing)
        head = F.cross_entropy(self.parts[0](hidden), in_head, label_smoothing=smoothing)
        return head + total / len(ids)

    def log_probs(self, hidden: Tensor) -> Tensor:
        """Return every word's log probability."""
        head, n = self.parts[0](hidden).log_softmax(1), self.edges[1]
        tails = (
            self.parts[k + 1](narrow(hidden)).log_softmax(1) + head[:, n + k, None]
            for k, narrow in enumerate(self.narrow)
        )
        return torch.cat([head[:, :n], *tails], 1)


class LanguageModel(nn.Module):
    """It takes ids[rows, length], which for a window are each one context and its word."""

    def __init__(self, ours: Any) -> None:
        super().__init__()
        self.words, s = Words(ours.softmax), ours.settings
        self.kind, self.drop = s.architecture, nn.Dropout(s.dropout)
        if self.kind == "transformer":
            self.body = nn.TransformerEncoder(
                _encoder_layer(s), s.depth, nn.LayerNorm(s.width), False
            )
        else:
            is_lstm, self.output = self.kind == "lstm", nn.Linear(s.hidden, s.width)
            self.body = (
                nn.LSTM(s.width, s.hidden, s.depth, batch_first=True)
                if is_lstm
                else nn.Linear(s.window * s.width, s.hidden)
            )

    def forward(self, ids: Tensor) -> Tensor:
        """Return the mean loss."""
        x, targets = self.drop(self.words(ids[:, :-1])), ids[:, 1:]
        if self.kind == "transformer":
            mask = nn.Transformer.generate_square_subsequent_mask(x.shape[1])
            hidden = self.body(x, mask, is_causal=True)
        elif self.kind == "lstm":
            hidden = self.output(self.drop(self.body(x)[0]))
        else:
            hidden, targets = self.output(self.drop(self.body(x.flatten(1)).relu())), ids[:, -1]
        return self.words.loss(hidden.flatten(0, -2), targets.flatten())


def _encoder_layer(s: Any) -> nn.Module:
    layer = nn.TransformerEncoderLayer(
        s.width, s.heads, s.hidden, s.dropout, batch_first=True, norm_first=True
    )
    layer.self_attn.dropout = layer.dropout.p = 0  # where we have none
    return layer


class Seq2Seq(nn.Module):
    """A subclass defines `encode`, `decode` and `step`. Masks are true where there is a unit."""

    def __init__(self, ours: Any) -> None:
        super().__init__()
        self.sources, self.targets = (Words(ours.get_ref(side)) for side in ("sources", "targets"))
        self.drop = nn.Dropout(ours.attrs["settings"].dropout)

    def forward(self, sources: Tensor, mask: Tensor, targets: Tensor, wanted: Tensor) -> Tensor:
        """Return the mean loss."""
        memory, state = self.encode(self.drop(self.sources(sources)), mask)
        out = self.decode(self.drop(self.targets(targets.roll(1, 1))), memory, mask, state)
        return self.targets.loss(out[wanted], targets[wanted], 0.1)

    @torch.inference_mode()
    def search(self, sources: Tensor, mask: Tensor, beam: int, steps: int) -> Tensor:
        """Return the hypotheses after so many steps."""
        memory, state = self.encode(self.sources(sources), mask)
        m = len(sources)
        ids, totals = torch.zeros(m, 1, dtype=torch.long), torch.zeros(m, 1)
        for _ in range(steps):
            out, state = self.step(self.targets(ids[:, -1]), memory, mask, state)
            best, units = self.targets.log_probs(out).topk(beam)
            width = totals.shape[1]
            totals, chosen = (totals.view(-1, 1) + best).view(m, -1).topk(beam)
            rows = (chosen // beam + width * torch.arange(m)[:, None]).flatten()
            ids = torch.cat([ids[rows], units.view(m, -1).gather(1, chosen).view(-1, 1)], 1)
            state = [part.index_select(0, rows) for part in state]
        return ids


def _attend(queries: Tensor, keys: Tensor, values: Tensor, mask: Any, heads: int = 1) -> Tensor:
    """The rows of the queries are grouped by their source."""
    m, n = len(keys), keys.shape[-1]
    split = (x.view(m, -1, heads, n // heads).transpose(1, 2) for x in (queries, keys, values))
    is_causal, mask = mask is True, mask[:, None, None] if isinstance(mask, Tensor) else None
    mixed = F.scaled_dot_product_attention(*split, mask, is_causal=is_causal)
    return mixed.transpose(1, 2).reshape(queries.shape)


class Recurrent(Seq2Seq):
    """LSTMs with Luong's general attention and input feeding."""

    def __init__(self, ours: Any) -> None:
        super().__init__(ours)
        s = ours.attrs["settings"]
        self.encoder = nn.LSTM(
            s.width, s.hidden // 2, s.depth, batch_first=True, bidirectional=True
        )
        self.start, self.keys = nn.Linear(s.hidden, 2 * s.hidden), nn.Linear(s.hidden, s.hidden)
        self.cell, self.output = (
            nn.LSTMCell(2 * s.width, s.hidden),
            nn.Linear(2 * s.hidden, s.width),
        )

    def encode(self, x: Tensor, mask: Tensor) -> tuple:
        """Return the keys and values, and the first state."""
        packed, (last, _) = self.encoder(pack_padded_sequence(x, mask.sum(1), True, False))
        values = self.drop(pad_packed_sequence(packed, True)[0])
        h, c = self.start(torch.cat([last[-2], last[-1]], 1)).chunk(2, 1)
        return (self.keys(values), values), [h.tanh(), c, torch.zeros_like(x[:, 0])]

    def step(self, x: Tensor, memory: tuple, mask: Tensor, state: list) -> tuple[Tensor, list]:
        """Return the next output and state."""
        h, c = self.cell(torch.cat([x, state[2]], 1), state[:2])
        out = self.drop(self.output(torch.cat([h, _attend(h, *memory, mask)], 1)).tanh())
        return out, [h, c, out]

    def decode(self, x: Tensor, memory: tuple, mask: Tensor, state: list) -> Tensor:
        """Return the outputs for whole targets."""
        outs = []
        for column in x.unbind(1):
            out, state = self.step(column, memory, mask, state)
            outs.append(out)
        return torch.stack(outs, 1)


class Transformer(Seq2Seq):
    """A Transformer with its norms first."""

    def __init__(self, ours: Any) -> None:
        super().__init__(ours)
        s = ours.attrs["settings"]
        n, self.heads = s.width, s.heads
        self.encoder = nn.TransformerEncoder(_encoder_layer(s), s.depth, nn.LayerNorm(n), False)
        sizes = [(n, 3 * n), (n, n), (n, n), (n, 2 * n), (n, n), (n, s.hidden), (s.hidden, n)]
        self.blocks = nn.ModuleList(
            nn.ModuleList([*(nn.Linear(*size) for size in sizes), *map(nn.LayerNorm, [n] * 3)])
            for _ in range(s.depth)
        )
        self.norm = nn.LayerNorm(n)

    def encode(self, x: Tensor, mask: Tensor) -> tuple:
        """Return each block's keys and values, and no past."""
        states = self.encoder(x, src_key_padding_mask=~mask)
        return [block[3](states).chunk(2, -1) for block in self.blocks], []

    def step(self, x: Tensor, memory: list, mask: Tensor, past: list) -> tuple[Tensor, list]:
        """Return the next output, and the keys and values so far."""
        out, past = self._run(x[:, None], memory, mask, past, None)
        return out[:, 0], past

    def decode(self, x: Tensor, memory: list, mask: Tensor, past: list) -> Tensor:
        """Return the outputs for whole targets."""
        return self._run(x, memory, mask, past, True)[0]

    def _run(self, x: Tensor, memory: list, mask: Tensor, past: list, is_causal: Any) -> tuple:
        kept = []
        for i, (qkv, mix, query, _, cross, widen, narrow, *norms) in enumerate(self.blocks):
            q, both = qkv(norms[0](x)).tensor_split([x.shape[-1]], -1)
            kept.append(torch.cat([past[i], both], 1) if past else both)
            x = x + self.drop(mix(_attend(q, *kept[-1].chunk(2, -1), is_causal, self.heads)))
            x = x + self.drop(cross(_attend(query(norms[1](x)), *memory[i], mask, self.heads)))
            x = x + self.drop(narrow(widen(norms[2](x)).relu()))
        return self.norm(x), kept


def learner(model: nn.Module, bfloat16: bool) -> Any:
    """Return a function that takes a step on a batch of numpy's arrays."""
    optimizer = torch.optim.AdamW(model.parameters(), fused=True)

    def step(batch: tuple) -> None:
        with torch.autocast("cpu", torch.bfloat16, bfloat16):
            loss = model(*map(torch.from_numpy, batch))
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimizer.step()
        optimizer.zero_grad()

    return step
