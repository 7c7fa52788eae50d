"""What all models share: checkpoints, feature caches, devices, and parts of networks."""
