"""Applying a checkpoint to segments."""

import pandas as pd
from torch import nn

from batipi.models.common.cache import FeatureCache
from batipi.models.common.card import Card
from batipi.models.common.inference import compute_logits


def predict_segments(
    network: nn.Module, card: Card, segments: pd.DataFrame, features: FeatureCache
) -> pd.DataFrame:
    """The columns of `Predictions` that a checkpoint and rows of `Splits` decide."""
    logits = compute_logits(network, (features[segment] for segment in segments["segment"]))
    probability, answer = logits.softmax(dim=1).max(dim=1)
    return segments.drop(columns="held_out").assign(
        model=card.model,
        trained_on=card.condition,
        known=segments["species"].isin(card.classes),
        predicted=[card.classes[index] for index in answer],
        probability=probability.double().numpy().round(4),
    )
