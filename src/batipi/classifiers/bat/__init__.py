"""BAT, the Bioacoustic Transformer of Fundel, Braun and Gottwald (2023)."""

from batipi.core.params import Section

TITLE = "BAT"
DESCRIPTION = "Pretrained. Its answer is the species with the top score, however low."


class Params(Section):
    weights: str
