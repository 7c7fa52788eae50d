"""Small checkpoints with random weights, and simulated recordings to give them."""

import soundfile as sf
import torch
from safetensors.torch import save_file

from batipi.core.seeds import random_stream
from batipi.models.common.card import Card, write_card
from batipi.models.common.checkpoint import WEIGHTS_FILE
from batipi.models.common.registry import build_network
from batipi.params import load_params
from batipi.sources.simulated.simulation import simulate_recording

PARAMS = load_params()
CLASSES = sorted(species.name for species in PARAMS.simulator.species)


def make_card(model="calls", **changes):
    return Card(
        **{
            "model": model,
            "classes": CLASSES,
            "source": "folder",
            "condition": "natural",
            "duration": PARAMS.segments.duration,
            "detector": PARAMS.detector,
            "params": PARAMS.models[model].model_dump(mode="json"),
            "epoch": 1,
            **changes,
        }
    )


def make_checkpoint(folder, model="calls", seed=0, pretrained=False, **changes):
    card = make_card(model, **changes)
    torch.manual_seed(seed)
    network = build_network(model, len(CLASSES), card.model_params.network, initialize=pretrained)
    folder.mkdir(parents=True, exist_ok=True)
    weights = {name: tensor.contiguous() for name, tensor in network.state_dict().items()}
    save_file(weights, folder / WEIGHTS_FILE)
    write_card(card, folder)
    return folder


def simulated(species=0, seconds=1.0, seed=0):
    """Samples, rate and true calls."""
    simulator = PARAMS.simulator.model_copy(update={"duration": seconds, "rates": [256_000]})
    return simulate_recording(simulator.species[species], simulator, random_stream(seed, species))


def write_recording(path, species=0, seconds=1.0, seed=0, slowed=1):
    samples, rate, calls = simulated(species, seconds, seed)
    path.parent.mkdir(parents=True, exist_ok=True)
    sf.write(path, samples, rate // slowed, "PCM_16")
    return calls
