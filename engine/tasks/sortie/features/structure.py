"""The features' communities, which give the paper's neural net its shape."""

from typing import Literal

import numpy as np

from engine.core.parts import part
from engine.pipelines.tables.method import TableTrainingSet
from engine.progress import Progress


@part("sortie.structure", 2, renamed={"members": "communities", "units": "unit_counts"})
class Structure:
    """A community's features feed its own units in the first hidden layer, and those feed its one in the second."""

    names: tuple[str, ...]  # of the features
    communities: np.ndarray  # each feature's
    unit_counts: np.ndarray  # of each community, in the first hidden layer

    @property
    def unit_communities(self) -> np.ndarray:
        """The community of each unit in the first hidden layer."""
        return np.repeat(np.arange(len(self.unit_counts)), self.unit_counts)

    def masks(self) -> list[np.ndarray]:
        """For each of the three layers, (inputs, outputs): which weights exist."""
        count = len(self.unit_counts)
        return [
            self.communities[:, None] == self.unit_communities,
            self.unit_communities[:, None] == np.arange(count),
            np.ones((count, 1), bool),
        ]


def derive_structure(
    examples: TableTrainingSet,
    progress: Progress,
    *,
    search: Literal["dynamic", "swarm"],
    most_rows: int,
    eigenvalue_share: float,
) -> Structure:
    """Communities of the features' maximal information coefficients (MIC), by `search` over `most_rows` rows.

    A community gets as many units as it takes eigenvalues of its MIC matrix to reach `eigenvalue_share` of their
    sum. MIC depends on ranks alone, so the paper's scaling to [0, 1] changes nothing, and is not repeated.
    """
    from engine.learners.communities import find_communities, units_needed
    from engine.learners.mic import mic_matrix

    sampled_rows = np.random.default_rng(0).permutation(len(examples.features))[:most_rows]
    matrix = mic_matrix(examples.features[sampled_rows], search, progress)
    communities = find_communities(matrix, progress)
    memberships = [communities == community for community in range(communities.max() + 1)]
    unit_counts = [units_needed(matrix[np.ix_(mask, mask)], eigenvalue_share) for mask in memberships]
    return Structure(examples.encoder.feature_names, communities, np.array(unit_counts))
