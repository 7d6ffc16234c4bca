"""The handwritten digits that ship with scikit-learn, split and scaled for training."""

from dataclasses import dataclass

import numpy as np
from sklearn.datasets import load_digits

from initlab.numerics.network import Floats, Labels

__all__ = ["Digits", "split_digits"]

_TRAINING_IMAGES = 1280


@dataclass(frozen=True)
class Digits:
    """Images of 8 × 8 pixels, one in each row, and the digit that each shows."""

    train_inputs: Floats
    train_labels: Labels
    test_inputs: Floats
    test_labels: Labels


def split_digits() -> Digits:
    """Return the same split every time, with training inputs of mean 0 and mean square 1."""
    images, labels = load_digits(return_X_y=True)
    order = np.random.default_rng(0).permutation(len(labels))
    training, test = order[:_TRAINING_IMAGES], order[_TRAINING_IMAGES:]
    centred = images - images[training].mean(axis=0)
    # One scale for all pixels: some are blank in every image, and have no spread to divide by.
    inputs = (centred / centred[training].std()).astype(np.float32)
    return Digits(inputs[training], labels[training], inputs[test], labels[test])
