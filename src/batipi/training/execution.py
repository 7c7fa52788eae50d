"""Running the fits that the store does not hold yet."""

import logging
import time
from collections.abc import Sequence

from batipi.models.cache import FeatureCache
from batipi.models.device import best_device
from batipi.training.fit import Fit, run_fit
from batipi.training.store import FitStore, Fitted

log = logging.getLogger(__name__)


def run_fits(fits: Sequence[Fit], features: FeatureCache, store: FitStore) -> list[Fitted]:
    finished = {index: fitted for index, fit in enumerate(fits) if (fitted := store.get(fit))}
    waiting = [index for index in range(len(fits)) if index not in finished]
    device = best_device()
    log.info("%d fits to run on the %s, %d finished before", len(waiting), device, len(finished))
    start = time.monotonic()
    for count, index in enumerate(waiting, start=1):
        finished[index] = store.put(fits[index], *run_fit(fits[index], features, device))
        left = (time.monotonic() - start) / count * (len(waiting) - count)
        log.info("Fit %d of %d done, about %.0f s to go", count, len(waiting), left)
    return [finished[index] for index in range(len(fits))]
