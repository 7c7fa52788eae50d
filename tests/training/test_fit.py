"""The fit loop, on a linear model."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors.torch import load, save
from torch import nn
from torch.nn.functional import cross_entropy
from torch.testing import assert_close

from batipi.core.errors import InputError
from batipi.core.params import Section
from batipi.models.common import device, inference
from batipi.models.common.params import TrainingParams
from batipi.training import fit as module
from batipi.training.fit import Fit, FitInputs, Fitted, draw_epoch, run_fit, starting_weights

CPU = torch.device("cpu")
LABELS = {f"segment{number}": number % 2 for number in range(8)}
RNG = np.random.default_rng(0)
FEATURES = {
    segment: {"input": RNG.normal(2 * label - 1, size=4).astype(np.float32)}
    for segment, label in LABELS.items()
}
SUPPLIES = FitInputs(FEATURES, save({}))


@pytest.fixture(autouse=True)
def linear_model(monkeypatch):
    def build_network(model, classes, params, *, initialize):
        network = nn.Linear(4, classes)
        if initialize:
            nn.init.constant_(network.bias, 7)
        return network

    monkeypatch.setattr(module, "build_network", build_network)
    monkeypatch.setattr(device, "precision", lambda _: torch.float32)


def plan(keep="last", validation=(), **changes):
    training = TrainingParams(
        **{
            "learning_rate": 0.1,
            "weight_decay": 0.01,
            "schedule": "constant",
            "batch_size": 4,
            "accumulation": 1,
            "epochs": 3,
            "patience": None,
        }
        | changes
    )
    return Fit("linear", Section(), training, 2, LABELS, dict(validation), keep, seed=5)


@pytest.fixture
def run(tmp_path):
    def run(fit, supplies=SUPPLIES):
        result = run_fit(fit, supplies, CPU)
        (tmp_path / "result").write_bytes(result)
        return load(result), Fitted.read(None, tmp_path / "result").record

    return run


@pytest.mark.parametrize(("mixed_from", "trains_alike"), [(11, True), (10, False)])
def test_only_a_large_network_trains_in_16_bits(run, monkeypatch, mixed_from, trains_alike):
    plain = run(plan())[0]["weight"]
    monkeypatch.setattr(device, "precision", lambda _: torch.bfloat16)
    monkeypatch.setattr(device, "MIXED_FROM", mixed_from)
    assert run(plan())[0]["weight"].equal(plain) == trains_alike


def test_answers_are_not_rounded_on_a_machine_with_bfloat16(monkeypatch):
    monkeypatch.setattr(device, "precision", lambda _: torch.bfloat16)
    monkeypatch.setattr(device, "MIXED_FROM", 0)
    network, segment = nn.Linear(4, 2), FEATURES["segment0"]
    [logits] = inference.compute_logits(network, [segment])
    assert_close(logits, network(torch.from_numpy(segment["input"])))


@pytest.mark.parametrize(("batch_size", "accumulation"), [(4, 1), (1, 4), (2, 2)])
def test_the_loop_is_plain_adamw_however_a_step_is_split(run, batch_size, accumulation):
    torch.manual_seed(5)
    network, sampler = nn.Linear(4, 2), torch.Generator().manual_seed(5)
    optimizer = torch.optim.AdamW(network.parameters(), 0.1, weight_decay=0.01)
    inputs = torch.tensor(np.stack([one["input"] for one in FEATURES.values()]))
    labels = torch.tensor(list(LABELS.values()))
    for _ in range(3):
        for batch in draw_epoch(labels, sampler).split(4):
            cross_entropy(network(inputs[batch]), labels[batch]).backward()
            optimizer.step()
            optimizer.zero_grad()

    weights, _ = run(plan(batch_size=batch_size, accumulation=accumulation))
    assert_close(weights, dict(network.state_dict()))


def test_a_result_depends_on_its_seed_and_not_on_what_ran_before():
    first = run_fit(plan(), SUPPLIES, CPU)
    assert run_fit(replace(plan(), seed=6), SUPPLIES, CPU) != first
    assert run_fit(plan(), SUPPLIES, CPU) == first


def test_fits_start_from_the_pretrained_tensors_and_draw_the_others(run):
    start = starting_weights(plan())
    assert set(load(start)) == {"bias"}
    weights, _ = run(plan(learning_rate=1e-9), FitInputs(FEATURES, start))
    assert_close(weights["bias"], torch.full((2,), 7.0))


def test_the_sampler_evens_out_the_classes():
    labels = torch.tensor([0] * 9000 + [2] * 1000)
    drawn = labels[draw_epoch(labels, torch.Generator().manual_seed(0))]
    assert len(drawn) == len(labels)
    assert (drawn == 2).float().mean() == pytest.approx(0.5, abs=0.02)


def test_early_stopping_keeps_the_first_best_epoch(run):
    weights, record = run(plan("best_f1", LABELS, epochs=50, patience=5))
    f1 = [epoch["validation_f1"] for epoch in record.curves]
    assert record.epoch == np.argmax(f1) + 1 == len(f1) - 5
    assert_close(weights, run(plan(epochs=record.epoch))[0])


def test_the_epoch_with_the_lowest_loss_can_be_kept(run):
    _, record = run(plan("lowest_loss", epochs=20))
    losses = [epoch["train_loss"] for epoch in record.curves]
    assert len(losses) == 20
    assert record.epoch == np.argmin(losses) + 1


def test_divergence_names_the_learning_rate(run):
    with pytest.raises(InputError, match=r"diverged at lr1e\+30.*learning_rate"):
        run(plan(learning_rate=1e30))


@pytest.mark.parametrize(("room", "moved"), [(8 * 16, True), (8 * 16 - 1, False)])
def test_features_move_to_the_device_only_if_they_fit(monkeypatch, room, moved):
    from_disk = run_fit(plan(), SUPPLIES, CPU)
    monkeypatch.setattr(inference, "gpu_bytes", lambda _: 10 * room)
    features = inference.resident(FEATURES, list(FEATURES), CPU)
    assert torch.is_tensor(features["segment0"]["input"]) == moved
    assert run_fit(plan(), SUPPLIES, CPU) == from_disk


@pytest.mark.parametrize(
    ("room", "batch_norm", "sizes"),
    [(0, False, [2] * 4), (3, False, [3, 3, 2]), (20, False, [8]), (20, True, [2] * 4)],
)
def test_a_gpu_takes_more_of_a_step_at_once_where_the_weights_stay_the_same(
    monkeypatch, run, room, batch_norm, sizes
):
    seen = []

    def build_network(*_, initialize):
        network = nn.Linear(4, 2)
        network.register_forward_hook(lambda _, __, logits: seen.append(len(logits)))
        if batch_norm:
            network.norm = nn.BatchNorm1d(2)
            network.register_forward_hook(lambda own, _, logits: own.norm(logits))
        return network

    monkeypatch.setattr(module, "build_network", build_network)
    fit = plan(batch_size=2, accumulation=4)
    in_batches, _ = run(fit)
    monkeypatch.setattr(module, "gpu_bytes", lambda _: room * module.CLIP_BYTES)
    seen.clear()
    assert_close(run(fit)[0], in_batches)
    assert seen == sizes * 3
