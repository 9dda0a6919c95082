"""The design matrix of a linear model: the columns whose weights an optimiser finds.

Under l2 alone, the weights of the features that only one example has stay in proportion to that
example's values, at every step of Newton's method. So one column can stand for them all, with the
length of their values. Most n-grams are such features.
"""

from copy import copy
from typing import Self

import numpy as np
from numpy import ndarray
from scipy import sparse

from ._design import LANES, product


class Design:
    """The features X[examples, features] as columns of floats, with a last one for the bias.

    With `merge`, the features that only one example has become one column for that example.
    """

    def __init__(
        self, X: sparse.csr_array, dtype: type = float, *, bias: bool = True, merge: bool = False
    ) -> None:
        X = sparse.csr_array(X, dtype=dtype)
        self._basis = _merging_basis(X) if merge else None
        merged = X if self._basis is None else X @ self._basis
        ones = sparse.csr_array(np.full((X.shape[0], 1), bias, dtype))
        self._X = sparse.hstack([merged, ones], format="csr", dtype=dtype)
        self._X_T, self.n_columns, self.dtype = self._X.T, self._X.shape[1], dtype
        if dtype == np.float32:  # the kernel takes each of the two by rows
            self._X_T = self._X_T.tocsr()
        self._feature_scales: ndarray | None = None
        self._scales: ndarray | None = None  # of the columns

    def scaled(self, scales: ndarray) -> Self:
        """Return the design in which each label sees the features times scales[features, label]."""
        design, scales = copy(self), scales.astype(self.dtype)
        merged = scales if self._basis is None else np.sqrt(self._basis.power(2).T @ scales**2)
        design._feature_scales = scales
        design._scales = np.vstack([merged, np.ones((1, scales.shape[1]), self.dtype)])
        return design

    def scores(self, W: ndarray) -> ndarray:
        """Return [examples, labels], for weights W[columns, labels]."""
        return _times(self._X, W if self._scales is None else W * self._scales)

    def gradient(self, by_scores: ndarray) -> ndarray:
        """Return the gradient by the weights, given that by the scores."""
        gradient = _times(self._X_T, by_scores.astype(self.dtype, copy=False))
        if self._scales is not None:
            gradient *= self._scales
        return gradient

    def squared_lengths(self) -> ndarray:
        """Return the sum of each column's squares, as [columns, 1] or [columns, labels]."""
        sums = self._X.power(2).sum(axis=0)[:, None]
        return sums if self._scales is None else sums * self._scales**2

    def by_feature(self, W: ndarray) -> tuple[ndarray, ndarray]:
        """Return the weights of the features and the bias, given those of the columns."""
        W, b = W[:-1], W[-1]
        if self._basis is None:
            return W, b
        if self._scales is None:
            return self._basis @ W, b
        lengths = np.where(self._scales[:-1] > 0, self._scales[:-1], 1)
        return (self._basis @ (W / lengths)) * self._feature_scales, b


def _times(X: sparse.sparray, dense: ndarray) -> ndarray:
    if X.dtype == np.float32 and dense.shape == (X.shape[1], LANES):
        return product(X.indptr, X.indices, X.data, np.ascontiguousarray(dense, np.float32))
    return X @ dense


def _merging_basis(X: sparse.csr_array) -> sparse.csr_array:
    """Return orthonormal B[features, columns]: the shared features, and each example's own."""
    cells = X.tocoo()
    rows, features, values = (part[cells.data != 0] for part in (cells.row, cells.col, cells.data))
    frequencies = np.bincount(features, minlength=X.shape[1])
    shared, is_single = np.flatnonzero(frequencies > 1), frequencies[features] == 1
    features, values = features[is_single], values[is_single].astype(float)
    owners, groups = np.unique(rows[is_single], return_inverse=True)
    values /= np.sqrt(np.bincount(groups, values**2))[groups]
    places = np.append(shared, features), np.append(np.arange(len(shared)), len(shared) + groups)
    shape = X.shape[1], len(shared) + len(owners)
    return sparse.csr_array((np.append(np.ones(len(shared)), values), places), shape, X.dtype)
