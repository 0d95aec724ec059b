"""Communities of variables, by Girvan and Newman's method (PNAS 99, 2002).

`matrix` is symmetric, (variables, variables), and holds the strength of each pair's association, from 0 to 1.
"""

import networkx as nx
import numpy as np

from engine.progress import Progress

STRONGEST_EDGES = 5  # of each node
MOST_CUTS_WITHOUT_GAIN = 3  # in modularity; the search stops after so many in a row
# Most pairs are unrelated, so the lower half of all the associations shows what chance gives.
CHANCE_QUANTILES = (0.1, 0.5)
CHANCE_MARGIN = 1.5  # above the median, in units of the distance between those quantiles
HIGHEST_CHANCE_LEVEL = 0.5  # a stronger association is real, however many others are as strong
FEWEST_PAIRS = 4  # from which the level of chance can be told
ROUNDING = 1e-12  # so that a sum which equals its target counts as reaching it


def pruned_graph(matrix: np.ndarray) -> nx.Graph:
    """An edge stays if it is one of a node's strongest, and stands above the level of unrelated pairs."""
    associations = np.where(np.eye(len(matrix), dtype=bool), 0, matrix)
    chance_level = _chance_level(associations[np.triu_indices(len(matrix), 1)])
    graph = nx.empty_graph(len(matrix))
    for node, strengths in enumerate(associations):
        for other in np.argsort(-strengths, kind="stable")[:STRONGEST_EDGES].tolist():
            if strengths[other] > chance_level:
                graph.add_edge(node, other, weight=strengths[other], distance=1 / strengths[other])
    return graph


def _chance_level(associations: np.ndarray) -> float:
    if len(associations) < FEWEST_PAIRS:
        return 0.0
    low, median = np.quantile(associations, CHANCE_QUANTILES)
    return min(median + CHANCE_MARGIN * (median - low), HIGHEST_CHANCE_LEVEL)


def find_communities(matrix: np.ndarray, progress: Progress) -> np.ndarray:
    """Each variable's community, numbered from the largest, in the division that has the highest modularity."""
    communities = _best_division(pruned_graph(matrix), progress)
    members = np.empty(len(matrix), int)
    for number, community in enumerate(sorted(communities, key=lambda nodes: (-len(nodes), min(nodes)))):
        members[list(community)] = number
    return members


def _best_division(graph: nx.Graph, progress: Progress) -> list[set[int]]:
    """Cut the edge that most shortest paths cross, again and again, and keep the best division on the way."""

    def busiest_edge(remaining: nx.Graph) -> tuple[int, int]:
        progress.check()
        betweenness = nx.edge_betweenness_centrality(remaining, weight="distance")
        return max(betweenness, key=lambda edge: betweenness[edge])

    best = list(nx.connected_components(graph))
    if not graph.number_of_edges():
        return best
    best_modularity, cuts_without_gain = nx.community.modularity(graph, best), 0
    for division in nx.community.girvan_newman(graph, busiest_edge):
        modularity = nx.community.modularity(graph, division)
        cuts_without_gain += 1
        if modularity > best_modularity:
            best, best_modularity, cuts_without_gain = list(division), modularity, 0
        if cuts_without_gain == MOST_CUTS_WITHOUT_GAIN:
            break
    return best


def units_needed(matrix: np.ndarray, share: float) -> int:
    """The hidden units that these variables need: how many of the largest eigenvalues reach `share` of their sum."""
    eigenvalues = np.linalg.eigvalsh(matrix)[::-1].clip(0)
    short_of_share = int(np.searchsorted(np.cumsum(eigenvalues), share * eigenvalues.sum() - ROUNDING))
    return min(len(eigenvalues), short_of_share + 1)
