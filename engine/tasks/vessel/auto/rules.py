"""The numbers by which `auto` judges a window and enrols a vessel. Each model stores its own.

The defaults are those of models that store none, so they must never change. To judge differently,
give new models other values where they are fitted.
"""

import numpy as np

from engine.core.parts import part

LEAST_ROUGHNESS = 1.4  # for `Rules.least_roughness`, in a model that has that rule


@part("vessel.fusion-rules", version=2, by_value=True)
class Rules:
    # A similarity is the weighted mean of three cosines: of the lines, of their peaks, and of the timbre.
    lines_weight: float = 1.0
    peaks_weight: float = 1.0
    # Timbre says as much of the hydrophone and the range as of the vessel, so it counts less.
    timbre_weight: float = 0.6
    # The first cosine takes this many lines: up to 1220 Hz, where machinery lines are densest.
    fine_lines: int = 1210
    # A peak is what a line has above this level.
    peak_floor_db: float = 2.0
    # Each neighbouring hertz has this share in a peak, which smooths it by about 0.7 Hz.
    peak_smoothing: float = 0.21
    # Before the timbre is whitened, this share of its mean variance is added in every direction.
    timbre_shrinkage: float = 0.3
    # A flat spectrum of this weight joins the mean timbre, so that a lone vessel's still has a direction.
    flat_timbre_weight: float = 0.1
    # Turns similarities into the logits of probabilities.
    sharpness: float = 25

    # Lines move with the engine's speed, so matches are tried up to this share faster and slower.
    speed_range: float = 0.01
    speed_count: int = 21
    # A match at another speed loses this much similarity for each unit of the share that it moved.
    speed_cost: float = 1.0

    # Whether the lines of the site are left out of a match: the background's, and what most vessels share.
    discounts_site: bool = False
    # A line must stand this high to be the site's, and in this share of at least so many vessels.
    site_line_db: float = 3.0
    site_share: float = 0.7
    site_vessels: int = 3

    # What all the enrolled vessels have in common says nothing of any, and so much of it is taken out.
    common_share: float = 0.0
    # Noise lowers every cosine of a window that is averaged over fewer, by about this power of their number.
    averaging_power: float = 0.0
    # A window must be this many times as rough as noise, apart from the site's lines, to be any vessel.
    least_roughness: float = 0.0
    smooth_penalty: float = 0.5  # the share of its similarities that it loses if it is not

    # Background must keep its timbre within this RMS distance.
    background_radius_db: float = 4.0
    # Its score for new lines may grow by this factor.
    background_line_growth: float = 1.5
    # A perfect match with background is this much more similar than the threshold asks.
    background_margin: float = 0.2
    # The score for new lines is the mean of this many of the strongest.
    scored_lines: int = 8
    # Noise alone reaches this score.
    noise_line_score: float = 6.5

    # Background may be this much louder or softer: about what lies between a calm and a gale.
    background_level_db: float = 25.0
    # A whine or a beat may stand this high in it, or else this much higher than it did.
    noise_peak_db: float = 10.0
    peak_growth_db: float = 4.0

    # The threshold. These two are strangers' best similarity, as seen on the vessels in docs/vessel-methods.md.
    stranger_mean: float = 0.18
    stranger_spread: float = 0.045
    # Those figures count as much as this many enrolled vessels, since a few cannot show them.
    prior_vessels: int = 4
    # A vessel is named this many spreads above a stranger's similarity.
    stranger_deviations: float = 2.5

    @property
    def speeds(self) -> np.ndarray:
        """The changes of speed that are tried, as shares."""
        return np.linspace(-self.speed_range, self.speed_range, self.speed_count)

    def peaks(self, lines_db: np.ndarray) -> np.ndarray:
        """What stands above the floor in each row of lines, smoothed."""
        excess = np.pad(np.maximum(lines_db - self.peak_floor_db, 0), ((0, 0), (1, 1)))
        neighbours = excess[:, :-2] + excess[:, 2:]
        return (1 - 2 * self.peak_smoothing) * excess[:, 1:-1] + self.peak_smoothing * neighbours

    def has_same_peaks(self, other: "Rules") -> bool:
        """Whether passages that were stored under one set of rules can be used under the other."""
        return (self.peak_floor_db, self.peak_smoothing) == (other.peak_floor_db, other.peak_smoothing)
