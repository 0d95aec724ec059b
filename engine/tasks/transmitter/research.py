"""What the paper's networks have learnt."""

from collections.abc import Sequence

import numpy as np

from engine.data.examples import Example
from engine.figures.types import Axis, Figure, HeatMap, class_scatter
from engine.learners.geometry import principal_components
from engine.learners.neural_net import NeuralNet
from engine.model.model import Model
from engine.pipelines.recordings.stream import sampled_features
from engine.progress import Progress
from engine.tasks.transmitter.paper import SampleNetwork

SHOWN_UNITS = 40


def research(model: Model, examples: Sequence[Example], progress: Progress) -> tuple[Figure, ...]:
    if not isinstance(model.classifier, SampleNetwork):
        return ()
    layers = model.classifier.network.layers
    strongest = layers[0].weight.T[np.argsort(layers[0].weight.std(0))[-SHOWN_UNITS:]]
    figures: list[Figure] = [
        HeatMap("First-layer weights", Axis("Sample"), Axis("Unit"), Axis("Weight"), strongest)
    ]
    features, labels = sampled_features(model.front_end, examples, progress, 900)
    if len(features):
        points = principal_components(NeuralNet(layers[:-1])(model.classifier.scaler(features)), 2)
        figures.append(class_scatter("The last hidden layer's features", points, labels))
    return tuple(figures)
