"""Fits the network to sampled choices.

There are few independent sites to learn from, so the fit is held back hard: by weight decay, by hiding features at
random, and by fixing the direction in which the plainest signs can move a link.
"""

from itertools import pairwise

import numpy as np

from benchmarks.training.examples import Choice
from crawler.guidance.estimate.features import NAMES
from crawler.guidance.estimate.network import FIXED_WEIGHTS, Network

HIDDEN = (64, 32)
EPOCHS = 4
BATCH = 32
RATE = 0.003
DECAY = 0.5
DROPOUT = 0.25

_GOOD_SIGNS = (
    *("IN_", "ANCHOR_SHARE", "ANCHOR_DENSITY", "EXCLUSIVENESS", "NEW_TO_PATH", "NEAR_", "NAMING_ANCHORS"),
    *("HINTED", "HINT_NEW_TO_PATH", "HINT_PROGRESS"),
)
_BAD_SIGNS = ("HINT_OUT_OF_TURN", "VOCABULARY.CHORE", "FORM.VARIANT")
_DIRECTIONS = np.array([name.startswith(_GOOD_SIGNS) - name.startswith(_BAD_SIGNS) for name in NAMES])


def untrained() -> Network:
    """Follows query words and hints, which is enough to collect the first examples."""
    return Network([_DIRECTIONS[:, None].astype(np.float32) / 2], [np.array([-6], np.float32)])


def fit(choices: list[Choice]) -> Network:
    rng = np.random.default_rng(0)
    sizes = [len(NAMES), *HIDDEN, 1]
    network = Network(
        [(rng.standard_normal(shape) / shape[0] ** 0.5).astype(np.float32) for shape in pairwise(sizes)],
        [np.zeros(size, np.float32) for size in sizes[1:]],
    )
    network.biases[-1][:] = -4
    signs = _allowed_signs(sizes)
    sample = np.concatenate([choices[at].features for at in rng.integers(len(choices), size=2000)], dtype=np.float32)
    mean, spread = sample.mean(axis=0), sample.std(axis=0) + 0.1
    parameters = network.weights + network.biases
    moments = [np.zeros((2, *parameter.shape), np.float32) for parameter in parameters]
    order = np.concatenate([rng.permutation(len(choices)) for _ in range(EPOCHS)])
    batches = order[: len(order) // BATCH * BATCH].reshape(-1, BATCH)
    for step, batch in enumerate(batches, 1):
        features, worth, stands_for = map(np.stack, zip(*(choices[at] for at in batch), strict=True))
        kept = (rng.random((BATCH, 1, len(NAMES))) > DROPOUT) / np.float32(1 - DROPOUT)
        layers = network.activations(((features - mean) * (kept / spread)).reshape(-1, len(NAMES)))
        error = _error(layers[-1].reshape(worth.shape) + features @ FIXED_WEIGHTS, worth, stands_for)
        gradients = _gradients(network, layers, error.reshape(-1, 1))
        # AdamW, with a rate that falls to nothing.
        rate = RATE * min(step / 100, 1 - step / len(batches))
        for parameter, gradient, (first, second) in zip(parameters, gradients, moments, strict=True):
            first += 0.1 * (gradient - first)
            second += 0.01 * (gradient**2 - second)
            parameter -= rate * (first / (np.sqrt(second) + 1e-8) + DECAY * parameter * (parameter.ndim > 1))
        for weights, sign in zip(network.weights, signs, strict=True):
            weights[weights * sign < 0] = 0
    network.weights[0] /= spread[:, None]
    network.biases[0] -= mean @ network.weights[0]
    return network


def _allowed_signs(sizes: list[int]) -> list[np.ndarray]:
    """Each unit either rises or falls with the good signs, and the output rises. 0 leaves a weight free."""
    directions = [_DIRECTIONS, *(1 - 2 * (np.arange(size) % 2) for size in sizes[1:])]
    return [np.outer(before, after) for before, after in pairwise(directions)]


def _error(promise: np.ndarray, worth: np.ndarray, stands_for: np.ndarray) -> np.ndarray:
    """The slope of the loss for each link's promise, where a softmax of promise picks from the frontier."""
    picked = np.exp(promise - promise.max(axis=1, keepdims=True)) * stands_for + 1e-30
    picked /= picked.sum(axis=1, keepdims=True)
    whole = (worth * stands_for).sum(axis=1, keepdims=True)
    expected = (picked * worth).sum(axis=1, keepdims=True)
    # Cross-entropy with each link's share of the worth orders the whole frontier.
    ordering = (picked * whole - worth * stands_for) / (whole + 0.3)
    # The logarithm of the expected worth cares only for the top of it.
    choosing = picked * (expected - worth) / (expected + 0.1)
    # Pulling promise towards the log-odds of a hit lets estimates made at different times compare.
    calibration = ((1 + np.tanh(promise / 2)) / 2 - np.minimum(worth, 1)) * stands_for / (whole + 1)
    return 0.4 * ordering + 1.8 * choosing + 0.1 * calibration


def _gradients(network: Network, layers: list[np.ndarray], error: np.ndarray) -> list[np.ndarray]:
    of_weights, of_biases = [], []
    for depth in reversed(range(len(network.weights))):
        of_weights.insert(0, layers[depth].T @ error)
        of_biases.insert(0, error.sum(axis=0))
        if depth:
            error = (error @ network.weights[depth].T) * (layers[depth] > 0)
    return of_weights + of_biases
