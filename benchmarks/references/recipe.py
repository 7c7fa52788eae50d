"""The paper's recipe as a competent user of PyTorch would write it. It uses none of batipi."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import soundfile as sf
import timm
import torch
from hear21passt.models.passt import get_model
from hear21passt.models.preprocess import AugmentMelSTFT
from sklearn.metrics import f1_score
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, interpolate
from torch.utils.data import DataLoader, Dataset, WeightedRandomSampler
from torchaudio.transforms import Resample, Spectrogram

GPU = torch.cuda.is_available()
DEVICE = torch.device("cuda" if GPU else "cpu")
LOADERS = 4 if GPU else 0  # a CPU's cores are all busy with the network

Clip = tuple[Path, int]  # a WAV file and its class


@cache
def resampler(rate: int, new_rate: int) -> Resample:
    return Resample(rate, new_rate)


@dataclass
class Clips(Dataset):
    clips: Sequence[Clip]
    model: str

    def __post_init__(self) -> None:
        self.spectrogram = Spectrogram(2048, hop_length=256, power=0.2)

    def __len__(self) -> int:
        return len(self.clips)

    def __getitem__(self, index: int) -> tuple[Tensor, int]:
        path, label = self.clips[index]
        samples, rate = sf.read(path, dtype="float32")
        if self.model == "passt":
            return resampler(rate // 10, 32_000)(torch.from_numpy(samples)), label
        picture = self.spectrogram(resampler(rate, 250_000)(torch.from_numpy(samples)))
        picture = (picture - picture.mean()) / (picture.std() + 1e-6)
        picture = interpolate(picture[None, None], (128, 1024), mode="bilinear", antialias=True)
        return picture[0].expand(3, -1, -1), label


class Passt(nn.Module):
    """With random weights, which take as long as the published ones and need no download."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.mel = AugmentMelSTFT(freqm=48, timem=192, fmax=15_000, fmax_aug_range=2000)
        self.net = get_model("passt_20sec", pretrained=False, n_classes=classes, input_tdim=2000)

    def forward(self, audio: Tensor) -> Tensor:
        return self.net(self.mel(audio)[:, None])[0]


@dataclass(frozen=True)
class Recipe:
    model: str
    classes: int
    learning_rate: float
    weight_decay: float
    batch_size: int
    accumulation: int
    epochs: int
    seed: int

    def fit(self, train: Sequence[Clip], validation: Sequence[Clip]) -> nn.Module:
        """The network at its best validation F1, or else after its last epoch."""
        torch.manual_seed(self.seed)
        if self.model == "passt":
            network = Passt(self.classes)
        else:
            network = timm.create_model("efficientnet_b0", True, num_classes=self.classes)
        network.to(DEVICE)
        optimizer = torch.optim.AdamW(
            network.parameters(), self.learning_rate, weight_decay=self.weight_decay
        )
        scaler = torch.GradScaler(DEVICE.type, enabled=GPU)
        sizes = Counter(label for _, label in train)
        sampler = WeightedRandomSampler(
            [1 / sizes[label] for _, label in train],
            len(train),
            generator=torch.Generator().manual_seed(self.seed),
        )
        loader = self._loader(train, sampler)
        best_f1, best_epoch, best_weights = -1.0, 0, None
        for epoch in range(self.epochs):
            network.train()
            for number, (inputs, labels) in enumerate(loader, start=1):
                with torch.autocast(DEVICE.type, torch.float16, enabled=GPU):
                    loss = cross_entropy(network(inputs.to(DEVICE)), labels.to(DEVICE))
                scaler.scale(loss / self.accumulation).backward()
                if number % self.accumulation == 0 or number == len(loader):
                    scaler.step(optimizer)
                    scaler.update()
                    optimizer.zero_grad()
            if validation:
                truth = [label for _, label in validation]
                f1 = f1_score(truth, self.predict(network, validation), average="macro")
                if f1 > best_f1:
                    best_f1, best_epoch = f1, epoch
                    best_weights = {name: one.clone() for name, one in network.state_dict().items()}
                if epoch - best_epoch == 5:
                    break
        if best_weights:
            network.load_state_dict(best_weights)
        return network

    @torch.inference_mode()
    def predict(self, network: nn.Module, clips: Sequence[Clip]) -> Tensor:
        network.eval()
        with torch.autocast(DEVICE.type, torch.float16, enabled=GPU):
            logits = [network(inputs.to(DEVICE)) for inputs, _ in self._loader(clips, None)]
        return torch.cat(logits).argmax(1).cpu()

    def _loader(self, clips: Sequence[Clip], sampler: WeightedRandomSampler | None) -> DataLoader:
        return DataLoader(
            Clips(clips, self.model),
            self.batch_size,
            sampler=sampler,
            num_workers=LOADERS,
            persistent_workers=GPU,
            pin_memory=GPU,
        )
