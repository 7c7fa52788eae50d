"""A pretrained network's first layers, frozen, under a small head that keeps frequency.

The paper's networks end by averaging over frequency, which is the surest mark of a species. The
first layers' output depends on no fit, so the `features` stage caches it for all folds and seeds.
"""

import math
from collections.abc import Callable
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn.functional import adaptive_avg_pool1d, adaptive_avg_pool2d, normalize, pad

from batipi.models.common.intervals import soft_bins

PEAK = 3.0  # of a picture, about as bright as those that the layers were trained on
BANDS = 128  # of the background's spectrum
KEPT_COLUMNS = 48  # the loudest; a call fills from one to a few
COLUMNS_PER_STEP = 8  # of each segment
EMBEDDING = 64
SHORTEST_LAG, LAG_RESOLUTION = 0.01, 0.15  # a share of the segment; a step of its logarithm
FAINT = 0.1  # of the loudest column; a sound under this is not timed
DROPOUT = 0.3
LAG_NOISE = 0.1  # in training, which keeps the weights of rare lags small
TIMING_GAIN = 0.5  # with more, a small study learns its recordings by their timing


class FrozenNetwork(nn.Module):
    """`make_layers` gives a module from pictures to maps, by time, frequency and channel."""

    def __init__(
        self, classes: int, make_layers: Callable[[], nn.Module], rows: int, channels: int
    ) -> None:
        super().__init__()
        # Without pretrained weights, every fit must still have the layers that made the cache.
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(0)
            self.layers = make_layers().requires_grad_(False)
        self.rows = rows
        self.embed = nn.Sequential(
            nn.Dropout(DROPOUT),
            nn.Linear(rows * channels, EMBEDDING),
            nn.BatchNorm1d(EMBEDDING),
            nn.GELU(),
        )
        self.classify = nn.Linear(EMBEDDING, classes)
        lags = _lags(torch.ones(1, 2)).shape[1]
        # Only the differences between segments can be learned quickly.
        self.standardize = nn.BatchNorm1d(lags, affine=False)
        self.timing = nn.Linear(lags, EMBEDDING + classes, bias=False)
        self.background = nn.Linear(BANDS, classes, bias=False)
        nn.init.zeros_(self.timing.weight)
        nn.init.zeros_(self.background.weight)

    def forward(self, **features: Tensor) -> Tensor:
        """From pictures, or from what `frozen_output` made of them."""
        return self._head(**(features if "columns" in features else self.frozen_output(**features)))

    @torch.no_grad()
    def frozen_output(self, **features: Tensor) -> dict[str, Tensor]:
        [picture] = features.values()
        background = _quartile(picture[..., ::3])
        above = picture - background[..., None]
        above *= PEAK / (above.amax((1, 2), keepdim=True) + 1e-6)
        maps = self.layers.eval()(above)
        if maps.shape[2] != self.rows:
            maps = adaptive_avg_pool2d(maps, (self.rows, maps.shape[3]))
        columns = _without_silence(maps.flatten(2), above)
        envelope = _envelope(columns)
        weights, loudest = envelope.topk(min(KEPT_COLUMNS, envelope.shape[1]))
        kept = columns.take_along_dim(loudest[..., None], dim=1)
        spectrum = adaptive_avg_pool1d(background, BANDS)
        return {
            "columns": (normalize(kept, dim=2) * kept.shape[2] ** 0.5).half(),
            "weights": weights + 1e-6,
            "lags": _lags(envelope),
            "background": normalize(spectrum - spectrum.mean(1, keepdim=True)),
        }

    def _head(self, columns: Tensor, weights: Tensor, lags: Tensor, background: Tensor) -> Tensor:
        """Each loud column votes. Timing can shift the votes, and change what a column means."""
        lags = lags[..., None]
        if self.training:
            drawn = torch.multinomial(weights, COLUMNS_PER_STEP, replacement=True)
            columns = columns.take_along_dim(drawn[..., None], dim=1)
            lags = lags + LAG_NOISE * torch.randn_like(lags.expand(-1, -1, COLUMNS_PER_STEP))
        embedding = self.embed(columns.float().flatten(0, 1)).unflatten(0, columns.shape[:2])
        timing = self.timing(TIMING_GAIN * self.standardize(lags).mT)
        gain, shift = timing.tensor_split([EMBEDDING], dim=2)
        votes = self.classify(embedding * (1 + gain.tanh())) + shift
        votes = cast(Tensor, votes + self.background(background)[:, None]).mT
        return votes if self.training else (votes * normalize(weights, p=1)[:, None]).sum(2)


def _quartile(values: Tensor) -> Tensor:
    """The lower one, in time. A horseshoe bat calls for more than half of the time."""
    return values.kthvalue(1 + values.shape[-1] // 4).values


def _without_silence(columns: Tensor, picture: Tensor) -> Tensor:
    """Less what the layers make of mere noise: the mean of the quietest quarter of the columns."""
    count = columns.shape[1]
    loudness = adaptive_avg_pool1d(picture.relu().square().mean(1), count)
    quiet = loudness.topk(1 + count // 4, largest=False).indices
    return columns - columns.take_along_dim(quiet[..., None], dim=1).mean(1, keepdim=True)


def _envelope(columns: Tensor) -> Tensor:
    """From 0, for a quiet column, to 1 for the loudest."""
    energy = columns.square().mean(2)
    energy = (energy - _quartile(energy)[:, None]).relu()
    return energy / (energy.amax(1, keepdim=True) + 1e-12)


def _lags(envelope: Tensor) -> Tensor:
    """How often the next sound comes after each lag, up to the whole segment, in smooth bins.

    Counting all later sounds would mostly tell how many there are, and not how they are spaced.
    """
    count = envelope.shape[1]
    heard = (envelope / FAINT - 1).clamp(0, 1)
    later = pad(heard, (0, count - 1)).unfold(1, count, 1)[..., 1:]
    is_next = later * pad(1 - later[..., :-1], (1, 0), value=1).cumprod(2)
    shares = normalize((heard[:, None] @ is_next)[:, 0], p=1)
    lags = torch.arange(1, count, device=envelope.device) / count
    return (shares @ soft_bins(lags.log(), math.log(SHORTEST_LAG), 0, LAG_RESOLUTION)).sqrt()
