"""The small neural network behind the estimate, and its weights file."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np

from crawler.guidance.estimate.evidence import Floats
from crawler.guidance.estimate.features import NAMES

FORMAT_VERSION = 1
WEIGHTS_FILE = Path(__file__).with_name("weights.npz")

# The path is promised a say, however little the training sites reward it. The rest is fitted around these.
_PATH_TERMS = {"NEW_TO_PATH": 0.5, "HINT_PROGRESS": 2.0, "HINT_NEW_TO_PATH": 2.0, "HINT_OUT_OF_TURN": -2.0}
FIXED_WEIGHTS = np.array([_PATH_TERMS.get(name, 0) for name in NAMES], np.float32)


@dataclass(frozen=True, slots=True)
class Network:
    weights: list[Floats]
    biases: list[Floats]

    def activations(self, features: Floats) -> list[Floats]:
        """The input, each hidden layer, and last the output."""
        layers = [features]
        for weights, biases in zip(self.weights, self.biases, strict=True):
            layer = layers[-1] @ weights
            layer += biases
            layers.append(layer if weights is self.weights[-1] else np.maximum(layer, 0, out=layer))
        return layers

    def promise(self, features: Floats) -> Floats:
        """The log-odds that a link is a hit or reveals one."""
        return self.activations(features)[-1][:, 0] + features @ FIXED_WEIGHTS

    def save(self, file: Path) -> None:
        layers = [np.vstack(layer).astype(np.float16) for layer in zip(self.weights, self.biases, strict=True)]
        np.savez_compressed(file, *layers, version=FORMAT_VERSION, features=NAMES)

    @classmethod
    def load(cls, file: Path) -> Self:
        with np.load(file) as stored:
            if stored["version"] != FORMAT_VERSION or stored["features"].tolist() != NAMES:
                raise ValueError(f"{file} was trained for another version of the link chooser; train it again")
            layers = [stored[name].astype(np.float32) for name in stored.files if name.startswith("arr_")]
        return cls([layer[:-1] for layer in layers], [layer[-1] for layer in layers])


@cache
def shipped_network() -> Network:
    return Network.load(WEIGHTS_FILE)
