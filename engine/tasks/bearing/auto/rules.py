"""The numbers by which `auto` judges a window. Each model stores its own.

The defaults are those of models that store none, so they must never change. To judge differently,
give new models other values where they are fitted.

Distances are RMS dB between two spectra. A silent fault is one whose recordings show no comb.
"""

from engine.core.parts import part
from engine.tasks.bearing.features.indicators import EvidenceLimits


@part("bearing.auto-rules", by_value=True)
class Rules:
    # When a comb or a flaw in the signal counts, on any machine.
    evidence: EvidenceLimits = EvidenceLimits()

    # When a window is like one that was trained on.
    # The level moves with speed and load, so in a distance it counts less than the shape.
    level_weight: float = 1 / 3
    # A change of speed moves a healthy machine by about 4 dB.
    healthy_radius_db: float = 4.5
    # A change of a fault's size moves it by about 5 dB.
    fault_radius_db: float = 6.5
    # A nearly flat spectrum is near any noise, so a familiar one must also have the same humps.
    least_correlation: float = 0.6
    # The spectrum alone places a fault only if it is this much nearer to that fault than to any other.
    lead_db: float = 1.0

    # When a machine that was never seen healthy may be called so.
    # This near a silent fault, the lack of a comb says nothing about health.
    silent_fault_radius_db: float = 8.0
    # Another sensor on that fault's machine lies this far off, so calling it normal takes more room.
    other_machine_db: float = 10.0
    # Accelerometers on machines keep their treble; airborne and underwater sound falls more steeply.
    steepest_tilt_db: float = -15.0
    # Healthy bearings show combs of up to this score, at frequencies that are no fault's.
    healthy_comb_score: float = 15.0

    # How the forest and the combs are weighed, in natural logarithms of odds.
    # Added to the forest's probabilities, so that it can oppose a class by at most about 4.
    forest_floor: float = 0.02
    # A comb's weight. At twice the score of noise, it outweighs the forest.
    evidence_gain: float = 6.0
    # On an unfamiliar machine the forest only breaks ties.
    unfamiliar_forest_weight: float = 0.25
    # There, this counts for health if the window is calm, and against it if not.
    calm_logit: float = 2.5
    # A damaged ball circles with the cage, so the cage's comb also counts this much for a ball fault.
    cage_hint_of_ball: float = 0.5

    # Novelty stays finite where a model has nothing to compare with.
    most_novelty: float = 100.0
