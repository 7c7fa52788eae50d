"""The choice of device, with stand-ins for what PyTorch says of the hardware."""

import shutil

import pytest
import torch

from batipi.models.common.device import (
    autocast,
    best_device,
    device_notes,
    gpu_bytes,
    precision,
    usable_devices,
)

CAPABILITIES = {"GTX 1080": (6, 1), "V100": (7, 0), "T4": (7, 5), "L4": (8, 9), "Future": (13, 0)}
WHEEL = ["sm_75", "sm_80", "sm_86", "sm_90", "sm_100", "sm_120"]


@pytest.fixture
def machine(monkeypatch):
    def install(*cards, starts=True, kernels=WHEEL, cuda=True, driver=False, apple=False):
        def capability(device):
            return CAPABILITIES[cards[device if isinstance(device, int) else device.index]]

        monkeypatch.delenv("BATIPI_DEVICE", raising=False)
        monkeypatch.setattr(shutil, "which", lambda name: name if driver or cards else None)
        monkeypatch.setattr(torch.backends.mps, "is_available", lambda: apple)
        monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: cuda)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: len(cards))
        monkeypatch.setattr(torch.cuda, "is_available", lambda: bool(cards) and starts)
        monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: kernels)
        monkeypatch.setattr(torch.cuda, "get_device_name", cards.__getitem__)
        monkeypatch.setattr(torch.cuda, "get_device_capability", capability)

    return install


def fail(*args, **kwargs):
    raise RuntimeError("no answer from the device")


@pytest.mark.skipif(torch.cuda.device_count() > 0, reason="this machine has a GPU")
def test_asking_does_not_start_cuda_where_there_is_no_gpu():
    assert not [name for name in usable_devices() if name.startswith("cuda")]
    assert not torch.cuda.is_initialized()


@pytest.mark.parametrize("cuda", [True, False])
def test_no_gpu_needs_no_note(machine, cuda):
    machine(cuda=cuda)
    assert (usable_devices(), device_notes(), best_device().type) == ([], [], "cpu")


@pytest.mark.parametrize("starts", [False, True])
def test_cards_that_the_driver_cannot_start_are_not_used(machine, monkeypatch, starts):
    machine("T4", "T4", starts=starts)
    monkeypatch.setattr(torch.cuda, "get_device_capability", fail)
    assert (usable_devices(), best_device().type) == ([], "cpu")
    assert ["Update NVIDIA's driver" in note for note in device_notes()] == [True, True]


def test_cards_with_no_kernels_are_passed_over(machine):
    machine("V100", "L4", "GTX 1080", "T4", "Future")
    assert usable_devices() == ["cuda:1", "cuda:3"]
    assert best_device() == torch.device("cuda:1")
    old, older, new = device_notes()
    assert "V100" in old and "GTX 1080" in older and "an older CUDA" in old
    assert "a newer CUDA" in new


@pytest.mark.parametrize(
    ("card", "kernels"),
    [("GTX 1080", ["sm_60"]), ("Future", [*WHEEL, "compute_120"]), ("L4", ["gfx90a"])],
)
def test_another_build_has_kernels_for_other_cards(machine, card, kernels):
    machine(card, kernels=kernels)
    assert (usable_devices(), device_notes()) == (["cuda:0"], [])


def test_each_card_has_its_own_precision(machine):
    machine("T4", "L4")
    assert precision(torch.device("cuda:0")) == torch.float16
    assert precision(torch.device("cuda:1")) == torch.bfloat16


def test_a_build_without_cuda_beside_nvidias_driver_is_named(machine):
    machine(cuda=False, driver=True)
    [note] = device_notes()
    assert "built without CUDA" in note
    assert best_device().type == "cpu"


@pytest.mark.filterwarnings("error")
def test_apples_gpu_is_used_in_float32(machine, monkeypatch):
    machine(cuda=False, apple=True)
    monkeypatch.setattr(torch, "ones", lambda size, device: torch.zeros(size))
    device = best_device()
    assert (device.type, precision(device), gpu_bytes(device)) == ("mps", torch.float32, 0)
    with autocast(torch.nn.Linear(1000, 1000), device):
        assert not torch.is_autocast_enabled("mps")


def test_apples_gpu_is_not_used_if_it_cannot_compute(machine, monkeypatch):
    machine(cuda=False, apple=True)
    monkeypatch.setattr(torch, "ones", fail)
    assert best_device().type == "cpu"
    assert "Apple's GPU is not used" in device_notes()[0]


def test_the_user_can_choose_the_cpu(machine, monkeypatch):
    machine("L4", "V100")
    monkeypatch.setenv("BATIPI_DEVICE", "cpu")
    assert (best_device().type, device_notes()) == ("cpu", [])
