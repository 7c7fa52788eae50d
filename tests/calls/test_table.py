import numpy as np
import pandas as pd

from batipi.calls.sequence import FIELDS, make_calls
from batipi.calls.table import calls_by_segment, calls_table


def test_calls_survive_the_table_in_any_row_order():
    calls = {"b": make_calls([0.1, 0.2], peak_hz=[40e3, 41e3]), "a": make_calls([0.3])}
    table = pd.concat(calls_table(name, own, "person") for name, own in calls.items())
    back = calls_by_segment(table.iloc[[1, 2, 0]])
    assert back.keys() == calls.keys()
    for name, own in calls.items():
        for field in FIELDS:
            np.testing.assert_array_equal(back[name][field], own[field])
