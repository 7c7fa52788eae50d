"""EfficientNet-B0 on a linear spectrogram, as in the paper."""
