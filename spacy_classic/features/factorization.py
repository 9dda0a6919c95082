"""Low-rank factors of a sparse matrix. The libraries are slow to import, and so come when used."""

import warnings

import numpy as np
from numpy import ndarray
from scipy import sparse

NMF_ROUNDS = 200


def truncated_svd(X: sparse.sparray, rank: int) -> tuple[ndarray, ndarray]:
    """Return the first left singular vectors as columns, and their values, the greatest first.

    There are fewer if the matrix has a lower rank.
    """
    from scipy.sparse.linalg import svds

    if not (rank and X.nnz):
        return np.zeros((X.shape[0], 0), np.float32), np.zeros(0, np.float32)
    X = X.astype(np.float32)
    if rank < min(X.shape):
        start = np.random.default_rng(0).normal(size=min(X.shape)).astype(np.float32)
        left, values, _ = svds(X, rank, v0=start, tol=1e-4)
    else:  # ARPACK cannot give them all
        left, values, _ = np.linalg.svd(X.toarray(), full_matrices=False)
    order = np.argsort(-values)[: (values > 1e-4 * values.max()).sum()]
    left = left[:, order]
    left *= np.where(left.max(axis=0) < -left.min(axis=0), -1, 1)  # the sign is arbitrary
    return left, values[order]


def unit_rows(X: ndarray) -> ndarray:
    """Return the rows at length 1, but for those that are all 0."""
    lengths = np.sqrt(np.einsum("...i,...i", X, X, dtype=float))[..., None]  # safe from overflow
    return np.divide(X, lengths.clip(min=1e-9), out=np.empty_like(X))


def nmf(X: sparse.csr_array, rank: int, seed: int) -> ndarray:
    """Return parts H[rank, columns] >= 0 at unit length, where X is near W H for some W >= 0."""
    from sklearn.decomposition import NMF
    from sklearn.exceptions import ConvergenceWarning

    start = "nndsvda" if rank <= min(X.shape) else "random"
    model = NMF(rank, init=start, max_iter=NMF_ROUNDS, tol=1e-3, random_state=seed % 2**32)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return unit_rows(model.fit(X).components_)


class NonNegativeWeights:
    """Finds for each row x, apart from the others, the w >= 0 that brings w H nearest to it."""

    def __init__(self, H: ndarray) -> None:
        """With H H' = R' R, that is the small problem of bringing R w nearest to R'^-1 H x."""
        parts = H.astype(float)
        products = parts @ parts.T
        ridge = 1e-6 * max(products.max(), 1) * np.eye(len(H))  # for parts that are equal, or 0
        self._R = np.linalg.cholesky(products + ridge).T.copy()
        self._projection = np.linalg.solve(self._R.T, parts).T.copy()

    def __call__(self, X: sparse.csr_array) -> ndarray:
        from scipy.optimize import nnls

        limit = 50 * len(self._R)
        weights = [nnls(self._R, row, maxiter=limit)[0] for row in X @ self._projection]
        return np.reshape(weights, (X.shape[0], len(self._R)))
