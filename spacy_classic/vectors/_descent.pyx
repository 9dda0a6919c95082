"""Stochastic gradient descent for word2vec, doc2vec and GloVe.

Every matrix is float32, with rows whose length is a multiple of 8.
"""

from libc.math cimport log, sqrt
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy, memset

from ..native._products cimport add_dots, add_rows
from ..native._vector cimport prefetch, vector_add

import numpy as np


cdef extern from "batch.h" nogil:
    enum: BATCH
    void batch_scores(float* x, float** h, float** t, float** v, int negatives, int64_t n)
    void batch_sigmoids(float* x, int n)
    void batch_update(
        const float* g, float** h, float** dh, float** t, float** v, int negatives, int64_t n,
        bint learn,
    )

cdef enum:
    MOST = 100

BATCH_SIZE, MAX_NEGATIVES = BATCH, MOST


cdef struct Inputs:
    float* words
    float* documents  # row r < 0 is document ~r
    const int64_t* starts  # bag b is rows[starts[b]:starts[b + 1]]. NULL if an item is one row
    const int32_t* rows
    int64_t n


cdef inline float* row(Inputs* inputs, int32_t r) noexcept nogil:
    return inputs.words + r * inputs.n if r >= 0 else inputs.documents + ~r * inputs.n


cdef inline void fetch(const float* vector, int64_t n) noexcept nogil:
    cdef int64_t c
    for c in range(0, n, 16):
        prefetch(vector + c)


cdef inline void average(Inputs* inputs, int32_t bag, float* h) noexcept nogil:
    cdef int64_t k, first = inputs.starts[bag], end = inputs.starts[bag + 1]
    cdef float share = 1.0 / (end - first)
    memcpy(h, row(inputs, inputs.rows[first]), inputs.n * sizeof(float))
    for k in range(first + 1, end):
        vector_add(h, row(inputs, inputs.rows[k]), inputs.n)
    for k in range(inputs.n):
        h[k] *= share


cdef inline void spread(Inputs* inputs, int32_t bag, const float* dh, bint learn) noexcept nogil:
    cdef int64_t k
    for k in range(inputs.starts[bag], inputs.starts[bag + 1]):
        if learn or inputs.rows[k] < 0:
            vector_add(row(inputs, inputs.rows[k]), dh, inputs.n)


def negative_sampling(
    const float[:, ::1] words,
    float[:, ::1] documents,
    const float[:, ::1] outputs,
    const int32_t[:, ::1] examples,
    const int64_t[::1] starts,
    const int32_t[::1] rows,
    const int32_t[:, ::1] negatives,
    double first_rate,
    double last_rate,
    bint learn,
):
    """Take a step for each batch of examples, and return the loss that they had before it.

    An example is an item and its target. Its hidden vector h is the input row that the item names,
    or if `starts` is not None, the mean of that bag of rows, each of which takes h's whole step.
    Batch b has the negatives[b], of which an example skips its own target t. The loss is

        -log sigmoid(h . outputs[t]) - the sum over negatives v of log sigmoid(-h . outputs[v])

    `words` and `outputs` change only if they `learn`. Time is O(examples x negatives x length).
    """
    cdef int64_t n = outputs.shape[1], total = examples.shape[0], b, e, k
    cdef int i, j, size, K = negatives.shape[1]
    cdef float[:, :, ::1] buffers = np.zeros((2, BATCH, n), np.float32)
    cdef Inputs inputs = Inputs(<float*>&words[0, 0], &documents[0, 0], NULL, NULL, n)
    if starts is not None:
        inputs.starts, inputs.rows = &starts[0], &rows[0]
    cdef float* h[BATCH]
    cdef float* dh[BATCH]
    cdef float* t[BATCH]
    cdef float* v[MOST]
    cdef float x[BATCH * (MOST + 1)]
    cdef float* out = <float*>&outputs[0, 0]
    cdef int32_t items[BATCH]
    cdef int32_t targets[BATCH]
    cdef bint is_new[BATCH]
    cdef float rate
    cdef double loss = 0
    cdef double likelihood[BATCH]
    with nogil:
        for i in range(BATCH):
            likelihood[i] = 1
        for b in range(negatives.shape[0]):
            size = min(BATCH, total - b * BATCH)
            for i in range(BATCH):  # a short batch repeats its last example, which takes no step
                e = b * BATCH + min(i, size - 1)
                items[i], targets[i] = examples[e, 0], examples[e, 1]
                t[i] = out + targets[i] * n
                is_new[i] = i == 0 or items[i] != items[i - 1]
                if not is_new[i]:
                    h[i], dh[i] = h[i - 1], dh[i - 1]
                elif inputs.starts == NULL:
                    h[i] = dh[i] = row(&inputs, items[i])
                else:
                    h[i], dh[i] = &buffers[0, i, 0], &buffers[1, i, 0]
                    average(&inputs, items[i], h[i])
                    memset(dh[i], 0, n * sizeof(float))
            for j in range(K):
                v[j] = out + negatives[b, j] * n
            batch_scores(x, h, t, v, K, n)

            for e in range((b + 1) * BATCH, min((b + 2) * BATCH, total)):
                fetch(out + examples[e, 1] * n, n)
                k = examples[e, 0]
                if inputs.starts != NULL:  # the last row of a window is the one that is new
                    k = inputs.rows[inputs.starts[k + 1] - 1]
                fetch(row(&inputs, k), n)
            for j in range(K if b + 1 < negatives.shape[0] else 0):
                fetch(out + negatives[b + 1, j] * n, n)

            batch_sigmoids(x, BATCH * (K + 1))
            rate = first_rate + (last_rate - first_rate) * b / negatives.shape[0]
            for j in range(K + 1):
                for i in range(BATCH):
                    if i >= size or (j and negatives[b, j - 1] == targets[i]):
                        x[BATCH * j + i] = 0
                    likelihood[i] *= 1 - x[BATCH * j + i]
                    x[BATCH * j + i] *= -rate if j else rate
                if j % 16 == 0:  # a logarithm is dear, and is taken only before an underflow
                    for i in range(BATCH):
                        if likelihood[i] < 1e-150:
                            loss -= log(likelihood[i])
                            likelihood[i] = 1
            batch_update(x, h, dh, t, v, K, n, learn)
            for i in range(size if inputs.starts != NULL else 0):
                if is_new[i]:
                    spread(&inputs, items[i], dh[i], learn)
        for i in range(BATCH):
            loss -= log(likelihood[i])
    return loss


def glove(
    float[:, :, ::1] vectors,
    float[:, :, ::1] scalars,
    const int32_t[:, ::1] cells,
    const float[:, ::1] values,
    float rate,
):
    """Take an AdaGrad step for each cell, and return the loss that they had before it.

    Side 0 is the words and side 1 the contexts. scalars[side, word] has its bias, and the summed
    squares of its vector's and its bias's gradients. Cell (w, c) has the values log X and f(X), and
    the loss f(X) (w . c + bias[w] + bias[c] - log X)^2 / 2. Time is O(cells x length).
    """
    cdef int64_t n = vectors.shape[2], e, total = cells.shape[0]
    cdef float[::1] old = np.zeros(n, np.float32)
    cdef float* pair[2]
    cdef float* sums[2]
    cdef float steps[2]
    cdef float error, slope, square
    cdef double loss = 0
    cdef int side
    with nogil:
        for e in range(total):
            for side in range(2):
                fetch(&vectors[side, cells[min(e + 4, total - 1), side], 0], n)
                pair[side] = &vectors[side, cells[e, side], 0]
                sums[side] = &scalars[side, cells[e, side], 0]
            error = sums[0][0] + sums[1][0] - values[e, 0]
            add_dots(pair[0], n, 1, n, 1, &error, pair[1])
            slope = values[e, 1] * error
            loss += slope * error / 2
            for side in range(2):
                square = 0
                add_dots(pair[1 - side], n, 1, n, slope * slope / n, &square, pair[1 - side])
                sums[side][1] += square
                sums[side][2] += slope * slope
                steps[side] = -rate * slope / sqrt(sums[side][1])
                sums[side][0] -= rate * slope / sqrt(sums[side][2])
            memcpy(&old[0], pair[0], n * sizeof(float))
            add_rows(pair[1], n, 1, n, 1, &steps[0], pair[0])
            add_rows(&old[0], n, 1, n, 1, &steps[1], pair[1])
    return loss
