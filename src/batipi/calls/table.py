"""Between sequences of calls and the `SegmentCalls` table."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from batipi.calls.sequence import FIELDS, Calls, make_calls


def calls_table(segment: ArrayLike, calls: Calls, origin: ArrayLike) -> pd.DataFrame:
    """A row per call. `segment` and `origin` are one name for all the calls, or one for each."""
    columns = {name: calls[name] for name in FIELDS}
    return pd.DataFrame({"segment": segment, **columns, "origin": origin})


def calls_by_segment(table: pd.DataFrame) -> dict[str, Calls]:
    """The calls of each segment that has a row in the table."""
    columns = {name: table[name].to_numpy(np.float64) for name in FIELDS}
    return {
        str(segment): make_calls(**{name: column[rows] for name, column in columns.items()})
        for segment, rows in table.groupby("segment", sort=False).indices.items()
    }
