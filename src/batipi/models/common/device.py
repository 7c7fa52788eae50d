"""Where networks run, and at what precision."""

import os
import re
import shutil

import torch

INSTALL = "install torch, torchaudio and torchvision as pytorch.org describes,"
MIXED_FROM = 1_000_000  # trained weights; fewer are no faster in 16 bits


def usable_devices() -> list[str]:
    """The GPUs that PyTorch can compute on, such as "cuda:1" or "mps"."""
    return [name for name, fault in _gpu_faults().items() if not fault]


def device_notes() -> list[str]:
    """For each GPU that is present but unusable, why, and what to do."""
    return [fault for fault in _gpu_faults().values() if fault]


def best_device() -> torch.device:
    return torch.device(next(iter(usable_devices()), "cpu"))


def _gpu_faults() -> dict[str, str | None]:
    """Each GPU, with the reason why it cannot be used, if there is one."""
    if os.environ.get("BATIPI_DEVICE") == "cpu":
        return {}
    if torch.backends.mps.is_available():
        return {"mps": _apple_fault()}
    if not torch.backends.cuda.is_built() and shutil.which("nvidia-smi"):
        return {
            "cuda": "This machine has NVIDIA's driver, but this PyTorch is built without CUDA, as"
            f" the default one for Windows is. To use the GPU, {INSTALL} with CUDA."
        }
    # The count includes cards that the driver cannot start.
    return {f"cuda:{index}": _cuda_fault(index) for index in range(torch.cuda.device_count())}


def _cuda_fault(index: int) -> str | None:
    """Found without running anything on the card, which would take memory from its worker."""
    cannot_start = (
        f"GPU {index} is not used, because CUDA {torch.version.cuda} cannot start it. Update"
        f" NVIDIA's driver, or {INSTALL} with an older CUDA."
    )
    if not torch.cuda.is_available():
        return cannot_start
    try:
        major, minor = torch.cuda.get_device_capability(index)
    except (RuntimeError, AssertionError, torch.cuda.DeferredCudaCallError):
        return cannot_start
    # sm_86 runs on 8.6 to 8.9, and compute_86 on all from 8.6. AMD's builds name neither kind.
    built = re.findall(r"(sm|compute)_(\d+)", " ".join(torch.cuda.get_arch_list()))
    if not built or any(
        int(version) <= 10 * major + minor and (kind == "compute" or int(version) // 10 == major)
        for kind, version in built
    ):
        return None
    return (
        f"GPU {index}, {torch.cuda.get_device_name(index)}, is not used, because this PyTorch has"
        f" no kernels for its compute capability, {major}.{minor}. To use it, {INSTALL} with"
        f" {'an older' if major < 8 else 'a newer'} CUDA."
    )


def _apple_fault() -> str | None:
    try:
        torch.ones(2, device="mps").sum().item()  # a virtual Mac lists a GPU that cannot do this
    except RuntimeError:
        return "Apple's GPU is not used, because it failed a test. Run outside a virtual machine."
    return None


def precision(device: torch.device) -> torch.dtype:
    """The narrowest type that the hardware computes natively. Emulated bfloat16 is slower."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.get_device_capability(device)[0] >= 8 else torch.float16
    native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


def autocast(network: torch.nn.Module, device: torch.device) -> torch.autocast:
    """The precision of the network's training."""
    dtype = precision(device)
    trained = sum(one.numel() for one in network.parameters() if one.requires_grad)
    if dtype == torch.float32 or trained < MIXED_FROM:
        return torch.autocast(device.type, enabled=False)
    return torch.autocast(device.type, dtype)


def gpu_bytes(device: torch.device) -> int:
    """The memory of its own that the device has. Apple's GPU shares the machine's."""
    return torch.cuda.get_device_properties(device).total_memory if device.type == "cuda" else 0
