"""PaSST on a mel spectrogram of the audio slowed tenfold, as in the paper."""
