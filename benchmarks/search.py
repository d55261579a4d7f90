"""All 6-neighbour lists, beside scikit-learn and faiss."""

import numpy as np

from benchmarks.harness import Case, Side

K = 6


def ours(X, y):
    from lopsided.neighbors import ExactNeighbors

    return ExactNeighbors(K).fit(X).kneighbors(X, return_distance=False)


def scikit_learn(X, y):
    from sklearn.neighbors import NearestNeighbors

    return NearestNeighbors(n_neighbors=K, n_jobs=-1).fit(X).kneighbors(X, return_distance=False)


def scipy_tree(X, y):
    from scipy.spatial import KDTree

    return KDTree(X).query(X, K, workers=-1)[1]


def faiss_flat(X, y):
    import faiss

    rough, index = X.astype(np.float32), faiss.IndexFlatL2(X.shape[1])
    index.add(rough)
    return index.search(rough, K)[1]


def same_lists(mine, theirs):
    differing = int((mine != theirs).any(axis=1).sum())
    # faiss works in float32, which swaps a few near ties.
    verdict = "DIFFER" if differing > len(mine) / 1000 else f"same but {differing} lists"
    return verdict if differing else "same"


def cases():
    for table, name, peer in [
        ("50,000 x 30", "scikit-learn", scikit_learn),
        ("50,000 x 30", "faiss flat", faiss_flat),
        ("narrow", "SciPy k-d tree", scipy_tree),
        ("wide", "faiss flat", faiss_flat),
        ("embeddings", "faiss flat", faiss_flat),
        ("8,000 x 768", "faiss flat", faiss_flat),
        ("sparse", "scikit-learn", scikit_learn),
    ]:
        sides = Side(ours, np.asarray), name, Side(peer, np.asarray)
        yield Case("6 neighbours", table, *sides, same_lists)
