"""The one fit loop, for every model and experiment."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import load, save
from sklearn.metrics import f1_score
from torch import nn
from torch.nn.functional import cross_entropy
from tqdm import tqdm

from batipi.core.errors import InputError
from batipi.core.params import Section
from batipi.core.store import code_digest, digest
from batipi.models.common.cache import FeatureSource
from batipi.models.common.device import autocast, gpu_bytes, precision
from batipi.models.common.inference import collate, compute_logits, resident
from batipi.models.common.params import TrainingParams
from batipi.models.common.registry import build_network
from batipi.training.grid import Point

LIBRARIES = ("torch", "torchaudio", "timm", "hear21passt")
CLIP_BYTES = 4 * 2**30  # more than the full PaSST needs to train on one clip, even in float32


@dataclass(frozen=True)
class Fit:
    """All that decides a fit's result, but for the features and the code."""

    model: str
    network: Section
    training: TrainingParams  # with a grid of one point
    classes: int
    train: dict[str, int]  # the class of each segment
    validation: dict[str, int]
    keep: Literal["last", "best_f1", "lowest_loss"]
    seed: int

    @property
    def point(self) -> Point:
        return Point(self.training.learning_rate[0], self.training.weight_decay[0])


class Record(Section):
    """How a fit went."""

    epoch: int  # the one that was kept, from 1
    curves: list[dict[str, float]]  # by epoch

    @property
    def validation_f1(self) -> float:
        return self.curves[self.epoch - 1].get("validation_f1", math.nan)


@dataclass(frozen=True)
class FitInputs:
    """What the fits of one stage share. With it, a fit needs no other file and no connection."""

    features: FeatureSource
    starting_weights: bytes  # in safetensors format


@dataclass(frozen=True)
class Fitted:
    fit: Fit
    weights: Path
    record: Record

    @classmethod
    def read(cls, fit: Fit, path: Path) -> Self:
        """From a file that `run_fit` made. One that is cut short raises `SafetensorError`."""
        with safe_open(path, "numpy") as file:
            return cls(fit, path, Record.model_validate_json(file.metadata()["record"]))


Task = Callable[[Fit, FitInputs, torch.device], Any]


def fit_code(model: str) -> str:
    """The same on any machine that has this code and these versions, whatever their builds."""
    versions = [version(library).partition("+")[0] for library in LIBRARIES]
    files = ("training/fit.py", "models/common/*.py", f"models/{model}/**/*.py")
    return digest(code_digest(*files, comments=False), versions)


def starting_weights(fit: Fit) -> bytes:
    """The pretrained tensors. Each fit draws the others from its own seed."""

    def state(initialize: bool) -> dict[str, torch.Tensor]:
        torch.manual_seed(0)
        network = build_network(fit.model, fit.classes, fit.network, initialize=initialize)
        return network.state_dict()

    bare, loaded = state(initialize=False), state(initialize=True)
    return save(
        {name: one.contiguous() for name, one in loaded.items() if not one.equal(bare[name])}
    )


def run_fit(fit: Fit, inputs: FitInputs, device: torch.device) -> bytes:
    """A safetensors file: the weights of the epoch that `fit.keep` asks for, and the record."""
    network = _start(fit, inputs, device)
    features = resident(inputs.features, [*fit.train, *fit.validation], device)
    curves: list[dict[str, float]] = []
    best, kept_epoch, weights = -math.inf, 0, {}
    for epoch, loss in enumerate(_train(network, fit, features, device), start=1):
        if not math.isfinite(loss):
            raise InputError(f"{fit.model} diverged at {fit.point}. Lower its learning_rate.")
        with autocast(network, device):
            scores = {"train_loss": loss} | _validate(network, fit.validation, features)
        curves.append(scores)
        merit = {"last": epoch, "lowest_loss": -loss, "best_f1": scores.get("validation_f1", 0)}
        if merit[fit.keep] > best:
            best, kept_epoch = merit[fit.keep], epoch
            weights = {
                name: tensor.to("cpu", copy=True, memory_format=torch.contiguous_format)
                for name, tensor in network.state_dict().items()
            }
        if fit.keep == "best_f1" and epoch - kept_epoch == fit.training.patience:
            break
    return save(weights, {"record": Record(epoch=kept_epoch, curves=curves).model_dump_json()})


def seconds_per_clip(fit: Fit, inputs: FitInputs, device: torch.device) -> float:
    """Time a batch's second step on a spare network. The first also pays for imports."""
    network = _start(fit, inputs, device)
    batch = dict(islice(fit.train.items(), clips_at_once(network, fit.training, device)))
    trial = replace(fit, train=batch, training=fit.training.model_copy(update={"epochs": 2}))
    start = time.perf_counter()
    for _ in _train(network, trial, inputs.features, device):
        seconds, start = time.perf_counter() - start, time.perf_counter()
    return seconds / len(batch)


def draw_epoch(labels: torch.Tensor, generator: torch.Generator) -> torch.Tensor:
    """As many indices as labels, drawn with replacement so that all classes are equally likely."""
    weights = 1 / torch.bincount(labels)[labels]
    return torch.multinomial(weights, len(labels), replacement=True, generator=generator)


def clips_at_once(network: nn.Module, training: TrainingParams, device: torch.device) -> int:
    """A batch, or as much of a step as a GPU holds. Only batch norm could tell the two apart."""
    if any(isinstance(module, nn.modules.batchnorm._BatchNorm) for module in network.modules()):
        return training.batch_size
    held = min(gpu_bytes(device) // CLIP_BYTES, training.batch_size * training.accumulation)
    return max(held, training.batch_size)


def _start(fit: Fit, inputs: FitInputs, device: torch.device) -> nn.Module:
    if device.type == "cuda" and device.index is not None:
        torch.cuda.set_device(device)
    torch.backends.cudnn.deterministic = True
    torch.manual_seed(fit.seed)
    network = build_network(fit.model, fit.classes, fit.network, initialize=False)
    network.load_state_dict(network.state_dict() | load(inputs.starting_weights))
    return network.to(device)


def _train(
    network: nn.Module, fit: Fit, features: FeatureSource, device: torch.device
) -> Iterator[float]:
    """Train one epoch at a time, yielding its mean loss."""
    training = fit.training
    segments, labels = list(fit.train), torch.tensor(list(fit.train.values()))
    per_step = training.batch_size * training.accumulation
    at_once = clips_at_once(network, training, device)
    steps = training.epochs * math.ceil(len(segments) / per_step)
    optimizer = torch.optim.AdamW(
        network.parameters(),
        fit.point.learning_rate,
        weight_decay=fit.point.weight_decay,
        fused=True,
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: 1.0 if training.schedule == "constant" else _one_cycle(step, steps)
    )
    mixed_precision = autocast(network, device)
    scaler = torch.GradScaler(device.type, enabled=precision(device) == torch.float16)
    # A generator of its own gives every model the same draws, whatever randomness the model uses.
    sampler = torch.Generator().manual_seed(fit.seed)

    with tqdm(
        total=steps,
        desc=fit.model,
        unit="step",
        leave=False,
        disable=None,
        delay=30,
        position=device.index,
    ) as progress:
        for _ in range(training.epochs):
            network.train()
            total = torch.zeros((), device=device)
            for step in draw_epoch(labels, sampler).split(per_step):
                for batch in step.split(at_once):
                    arrays = collate([features[segments[index]] for index in batch], device)
                    with mixed_precision:
                        logits = network(**arrays)
                    loss = _summed_loss(logits, labels[batch].to(device))
                    scaler.scale(loss / per_step).backward()
                    total += loss.detach()
                scaler.step(optimizer)
                scaler.update()
                optimizer.zero_grad()
                schedule.step()
                progress.update()
            yield total.item() / len(segments)


def _summed_loss(logits: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    """Cross-entropy, summed over clips. Where a clip has several votes, it is their mean."""
    votes = logits.float().reshape(*logits.shape[:2], -1)
    targets = labels[:, None].expand(-1, votes.shape[2])
    return cross_entropy(votes, targets, reduction="none").mean(dim=1).sum()


def _one_cycle(step: int, steps: int) -> float:
    """The share of the full rate: up over the first tenth of the steps, then down a cosine."""
    return min((step + 1) / (0.1 * steps), 0.5 * (1 + math.cos(math.pi * step / steps)))


def _validate(
    network: nn.Module, validation: dict[str, int], features: FeatureSource
) -> dict[str, float]:
    if not validation:
        return {}
    logits = compute_logits(network, (features[segment] for segment in validation))
    labels = torch.tensor(list(validation.values()))
    f1 = f1_score(labels, logits.argmax(1), labels=np.unique(labels), average="macro")
    return {"validation_loss": cross_entropy(logits, labels).item(), "validation_f1": float(f1)}
