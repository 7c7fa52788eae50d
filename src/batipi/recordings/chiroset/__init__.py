"""The `chiroset` source: a draw from ChiroSetEurope, on Zenodo or on disk."""
