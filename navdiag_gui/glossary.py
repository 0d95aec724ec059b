"""The terms of the trade, explained in a tooltip wherever one is shown."""

import html
import re

TERMS = {
    "AUROC": "the area under the ROC curve: 1 is perfect, and 0.5 is a guess",
    "Best match": "the likeliest trained class, even where the verdict is unknown",
    "BPFI": "how often the balls strike a flaw in the inner race",
    "BPFO": "how often the balls strike a flaw in the outer race",
    "BSF": "how fast a ball spins; a flaw in it strikes twice a turn",
    "Confidence": "the verdict's probability among the trained classes; unknown has none",
    "Crest factor": "the peak over the RMS",
    "DEMON": "the spectrum of the propeller noise's loudness, which shows the shaft and blade rates",
    "Envelope": "the outline of the vibration, in which repeated impacts stand out",
    "F1": "precision and recall in one figure; macro-F1 is its mean over the classes",
    "FAR": "the share of strangers that are accepted",
    "FRR": "the share of known input that is rejected",
    "FTF": "how fast the cage turns",
    "Kurtosis": "how spiky the signal is; impacts raise it",
    "LOFAR": "a fine spectrogram of low frequencies, in which machinery draws steady lines",
    "MIC": "how closely two columns go together, in any shape: 0 is not at all, and 1 is fully",
    "Novelty": "grows as the input gets less like the training data; past a threshold the verdict is unknown",
    "Precision": "of the verdicts for a class, the share that are right",
    "PSD": "the power in each hertz",
    "Pull": "how far the probabilities would move if this column had its usual value",
    "Recall": "of a class's examples, the share that are found",
    "Reliability": "whether verdicts given with 80% confidence are right 80% of the time",
    "RMS": "the root mean square: the signal's overall level",
    "RMSE": "the typical size of the error, in the target's own unit",
    "ROC": "detections against false alarms, at every threshold",
    "SFDR": "the wanted tone over the strongest unwanted one",
    "SINAD": "the wanted signal over its noise and distortion",
    "SNR": "the signal over the noise",
    "THD": "the harmonics over the fundamental",
}


def explained(text: str) -> str:
    """A tooltip, which is always rich text: `text` in full, and then the terms in it."""
    used = (term for term in TERMS if re.search(rf"\b{term}\b", text, 0 if term.isupper() else re.IGNORECASE))
    return f"<p>{html.escape(text)}</p>" + "".join(f"<p><b>{term}</b>: {TERMS[term]}.</p>" for term in used)
