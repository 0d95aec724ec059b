import numpy as np
import polars as pl
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor, kernels

from engine.learners.communities import find_communities, units_needed
from engine.learners.gaussian_process import GaussianProcess, Kernel, negative_log_likelihood
from engine.learners.mic import mic_matrix
from engine.progress import Progress

X = np.linspace(0, 1, 1000)


def mic(x, y, search="dynamic"):
    return mic_matrix(np.column_stack([x, y]), search, Progress())[0, 1]


@pytest.mark.parametrize(
    ("y", "published"),
    [(0 * X, 0), (X, 1), (np.sin(8 * np.pi * X), 1), (2 ** (10 * X), 1), (np.sin(10 * np.pi * X) + X, 1)],
)
def test_mic_has_the_values_that_minepy_publishes(y, published):
    assert mic(X, y) == pytest.approx(published, abs=1e-4)


def test_mic_matches_the_mine_program_on_every_gene_ties_included(shared):
    assert mic(
        *np.loadtxt(shared / "mic/minepy_doc_noisy_xy.csv", delimiter=",", skiprows=1).T
    ) == pytest.approx(0.505716693417, abs=1e-6)
    rows = [line.split(",") for line in (shared / "mic/Spellman.csv").read_text().splitlines()]
    variables = {name: np.array(values, float) for name, *values in rows}
    published = dict(pl.read_csv(shared / "mic/Spellman_MINEjar_results.csv")[:, 1:3].rows())
    assert {gene: mic(variables["time"], variables[gene]) for gene in published} == pytest.approx(
        published, abs=1e-4
    )


def test_the_swarm_comes_near_the_dynamic_programme_and_blanks_are_skipped():
    y = np.sin(6 * X) + np.random.default_rng(0).normal(0, 0.3, len(X))
    assert mic(X, y, "swarm") == pytest.approx(mic(X, y), abs=0.08)
    assert mic(np.append(X, [np.nan, 3]), np.append(y, [1, np.nan])) == pytest.approx(mic(X, y), abs=1e-6)


def test_planted_communities_are_recovered():
    rng, planted = np.random.default_rng(0), np.repeat(np.arange(4), [9, 7, 5, 4])
    shared = rng.normal(size=(300, 4))[:, planted]
    columns = np.where(np.arange(25) % 3 == 0, np.abs(shared), shared) + rng.normal(0, 0.25, shared.shape)
    assert (
        find_communities(mic_matrix(columns, "dynamic", Progress()), Progress()).tolist() == planted.tolist()
    )
    assert (units_needed(np.eye(10), 0.85), units_needed(np.ones((10, 10)), 0.85)) == (9, 1)


def test_the_gaussian_process_and_its_likelihood_are_scikit_learns():
    rng = np.random.default_rng(0)
    rows, targets = rng.normal(size=(60, 2)), rng.normal(size=60)
    ours = Kernel(np.array([1.5, 0.7]), 2.0, 0.3, 0.1)
    theirs = (
        2.0 * kernels.Matern([1.5, 0.7], nu=2.5)
        + 0.3 * kernels.DotProduct(1, "fixed")
        + kernels.WhiteKernel(0.1)
    )
    peer = GaussianProcessRegressor(theirs, optimizer=None).fit(rows, targets)
    likelihood, slope = peer.log_marginal_likelihood(theirs.theta, eval_gradient=True)
    assert GaussianProcess.fit(ours, rows, targets, rng)(rows + 1)[:, 0] == pytest.approx(
        peer.predict(rows + 1), abs=1e-6
    )
    assert negative_log_likelihood(ours, rows, targets)[0] == pytest.approx(
        -likelihood - 30 * np.log(2 * np.pi)
    )
    assert negative_log_likelihood(ours, rows, targets)[1] == pytest.approx(-slope[[1, 2, 0, 3, 4]], rel=1e-5)
