import numpy as np
import pytest
from hypothesis import given

from batipi.timing.retime import retime
from tests.timing.segments import (
    MIN_STRETCH,
    SHIPPED,
    TARGET,
    Segment,
    assert_calls_are_whole_unless_counted,
    at,
    examples,
    plain,
    segments,
    splices,
)


@examples
@given(segments())
def test_onsets_are_exactly_on_the_grid(segment):
    result = segment.retimed("normalized")
    grid = segment.onsets[0] + TARGET * np.arange(len(segment.onsets))
    inside = grid < segment.length
    assert len(result.samples) == segment.length
    assert np.array_equal(at(result), grid[inside])
    assert np.array_equal(result.samples[grid[inside]], segment.onsets[inside])
    assert result.dropped == np.sum(~inside)
    assert result.splices == splices(result)


@examples
@given(segments())
def test_calls_are_bit_identical_unless_counted_as_truncated(segment):
    assert_calls_are_whole_unless_counted(segment, segment.retimed("normalized"))


@examples
@given(segments())
def test_no_inserted_sample_comes_from_a_call(segment):
    result = segment.retimed("normalized")
    origins = result.samples.astype(int)
    places = np.flatnonzero(segment.covered[origins])
    # Every call sample appears once at most, in its order, between the same two onsets as before.
    assert (np.diff(origins[places]) > 0).all()
    assert np.array_equal(
        np.searchsorted(at(result), places, side="right"),
        np.searchsorted(segment.onsets, origins[places], side="right"),
    )


@examples
@given(segments())
def test_a_gap_loses_call_samples_only_when_it_has_no_background_left(segment):
    result, covered = segment.retimed("normalized"), segment.covered
    for call, onset in enumerate(at(result)[:-1]):
        before = np.arange(*segment.onsets[call : call + 2])
        after = result.samples[onset : onset + TARGET].astype(int)
        assert covered[after].sum() == min(covered[before].sum(), TARGET)
        if len(before) <= TARGET:
            assert np.isin(before, after).all()
        else:
            kept = after[~covered[after]]
            assert np.array_equal(kept, before[~covered[before]][: len(kept)])


@examples
@given(segments())
def test_audio_before_the_first_onset_and_after_the_last_is_kept(segment):
    result = segment.retimed("normalized")
    assert np.array_equal(result.samples[: segment.onsets[0]], np.arange(segment.onsets[0]))
    tail = result.samples[segment.onsets[0] + TARGET * (len(segment.onsets) - 1) :]
    expected = np.arange(segment.onsets[-1], segment.frames)
    assert np.array_equal(tail[: len(expected)], expected[: len(tail)])


@examples
@given(segments())
def test_natural_is_the_segment_and_then_its_background(segment):
    result = segment.retimed("natural")
    assert np.array_equal(result.samples[: segment.frames], np.arange(segment.frames))
    assert not segment.covered[result.samples[segment.frames :].astype(int)].any()
    assert (len(result.samples), result.truncated, result.dropped) == (segment.length, 0, 0)


@examples
@given(segments())
def test_padding_is_the_same_in_every_condition(segment):
    natural = segment.retimed("natural").samples
    for name in ("normalized", "isochronous", "shuffled_ipi"):
        result = segment.retimed(name)
        if not result.dropped:
            end = segment.frames + max(at(result)[-1] - segment.onsets[-1], 0)
            assert np.array_equal(result.samples[end:], natural[end:])


@pytest.mark.parametrize("rate", [192_000, 250_000, 281_000, 312_500, 333_333, 384_002])
def test_the_target_is_rounded_once(rate):
    segment = plain(np.arange(1, 9) * (rate // 11), frames=rate, length=rate, rate=rate)
    assert set(np.diff(at(segment.retimed("normalized")))) == {round(0.05 * rate)}


def test_a_short_gap_gains_one_stretch_just_before_the_next_calls_interval():
    result = plain([1000, 1200], lead=10).retimed("normalized")
    assert np.array_equal(result.samples[:1190], np.arange(1190))
    assert (np.diff(result.samples[1190:1490]) == 1).all()
    assert np.array_equal(result.samples[1490:], np.arange(1190, 19_700))
    assert (result.truncated, result.splices) == (0, 2)


def test_several_stretches_fill_a_gap_but_none_under_3_ms():
    onsets = np.array([0, 100, 200])
    stops = np.array([100 - MIN_STRETCH, 200 - MIN_STRETCH + 1, 300])
    result = Segment(onsets, onsets, stops, frames=300, length=1100).retimed("normalized")
    inserted = np.concatenate([result.samples[100:500], result.samples[600:1000]])
    assert set(inserted) == set(range(100 - MIN_STRETCH, 100))


def test_a_call_longer_than_the_target_loses_its_end_and_spares_the_next():
    result = plain([1000, 2000], size=600, lead=10).retimed("normalized")
    assert np.array_equal(result.samples[990:2100], np.r_[990:1490, 1990:2600])
    assert at(result, "protected_end").tolist() == [1490, 2100]
    assert result.truncated == 1


def test_background_inserted_into_an_interval_truncates_that_call():
    result = plain([1000, 1100], size=150, lead=10).retimed("normalized")
    assert at(result, "protected_end").tolist() == [1090, 1650]
    assert result.truncated == 1


def test_an_overlapping_interval_is_parted_from_the_earlier_call_only_after_its_end():
    segment = plain([1000, 1100], size=150, lead=80)
    calls = segment.calls
    calls["end"] = calls["onset"] + 0.005
    samples = np.arange(segment.frames, dtype=np.float32)
    rng = np.random.default_rng(0)
    result = retime(samples, segment.rate, calls, SHIPPED["normalized"], segment.length, rng)
    assert np.array_equal(result.samples[:1050], samples[:1050])
    assert result.truncated == 2


def test_random_choices_follow_the_generator():
    first, again, other = (
        plain([1000, 1200], seed=seed).retimed("normalized") for seed in (1, 1, 2)
    )
    assert np.array_equal(first.samples, again.samples)
    assert not np.array_equal(first.samples, other.samples)
