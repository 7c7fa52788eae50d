"""The mel spectrogram that both sizes of PaSST take."""

from batipi.models.common.mel import extract

__all__ = ["extract"]
