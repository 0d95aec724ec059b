"""Communities of variables in a matrix of associations, by Girvan and Newman's method."""

import networkx as nx
import numpy as np

from engine.progress import Progress

STRONGEST_EDGES = 5  # of each node
PATIENCE = 3  # cuts without a better modularity


def pruned_graph(matrix: np.ndarray) -> nx.Graph:
    """An edge stays if it is one of a node's strongest, and stands above the level of unrelated pairs."""
    others = np.where(np.eye(len(matrix), dtype=bool), 0, matrix)
    pairs = others[np.triu_indices(len(matrix), 1)]
    low, middle = np.quantile(pairs, [0.1, 0.5]) if len(pairs) > 3 else (0, 0)
    floor = min(middle + 1.5 * (middle - low), 0.5)
    graph = nx.empty_graph(len(matrix))
    for node, row in enumerate(others):
        for other in np.argsort(-row, kind="stable")[:STRONGEST_EDGES].tolist():
            if row[other] > floor:
                graph.add_edge(node, other, weight=row[other], distance=1 / row[other])
    return graph


def find_communities(matrix: np.ndarray, progress: Progress) -> np.ndarray:
    """Each variable's community, the largest first: the cut of highest modularity."""
    graph = pruned_graph(matrix)

    def busiest_edge(remaining: nx.Graph) -> tuple[int, int]:
        progress.check()
        betweenness = nx.edge_betweenness_centrality(remaining, weight="distance")
        return max(betweenness, key=betweenness.__getitem__)

    best = list(nx.connected_components(graph))
    if graph.number_of_edges():
        score, waited = nx.community.modularity(graph, best), 0
        for cut in nx.community.girvan_newman(graph, busiest_edge):
            if (modularity := nx.community.modularity(graph, cut)) > score:
                best, score, waited = list(cut), modularity, 0
            elif (waited := waited + 1) == PATIENCE:
                break
    members = np.empty(len(matrix), int)
    for number, community in enumerate(sorted(best, key=lambda nodes: (-len(nodes), min(nodes)))):
        members[list(community)] = number
    return members


def units_needed(matrix: np.ndarray, share: float) -> int:
    """How many of the largest eigenvalues reach this share of their sum."""
    sizes = np.linalg.eigvalsh(matrix)[::-1].clip(0)
    return min(len(sizes), 1 + int(np.searchsorted(np.cumsum(sizes), share * sizes.sum() - 1e-12)))
