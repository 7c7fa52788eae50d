"""The steps of call detection: spectrogram, ridges, tonality, echoes."""
