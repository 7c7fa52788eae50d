"""PaSST's design at ViT-Tiny size, for a CPU. It is not the paper's PaSST."""
