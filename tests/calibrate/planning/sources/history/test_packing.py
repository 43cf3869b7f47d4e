"""However bugs lie, each is in one review, inside code that the review shows."""

from hypothesis import given
from hypothesis import strategies as st

from calibrate.planning.sources.history.packing import lines_in, outermost, pack
from calibrate.planning.sources.history.snapshots import LocatedBug, Snapshot


def snapshot_of(places, size=1000):
    """Files of classes of 500 lines, made of runs of 100."""

    def nested(file, line):
        return tuple((file, line // step * step + 1, line // step * step + step) for step in (size, 500, 100))

    return Snapshot("c", {str(n): LocatedBug((), (nested(*place),)) for n, place in enumerate(places)})


@given(
    st.lists(
        st.tuples(st.sampled_from("abcdefghijklmnopqrstuvwxyz"), st.integers(0, 999)), min_size=1, max_size=60
    ),
    st.sampled_from([None, 1, 5]),
)
def test_each_bug_is_shown_once_within_the_bounds(places, most_bugs):
    snapshot = snapshot_of(places)
    groups = pack([snapshot], 1200, most_bugs)
    assert sorted(fix for group in groups for fix in group.bugs) == sorted(snapshot.bugs)
    for group in groups:
        assert lines_in(group.blocks) <= 1200 and len(group.bugs) <= (most_bugs or 60)
        assert all(set(bug.blocks[0]) & set(outermost(group.blocks)) for bug in group.bugs.values())


def test_files_stay_whole_until_that_takes_too_many_reviews():
    few = pack([snapshot_of([(f"f{n}", 0) for n in range(12)])], 1200, None)
    assert [lines_in(group.blocks) for group in few] == [1000] * 12
    assert len(pack([snapshot_of([(f"f{n}", 0) for n in range(60)])], 1200, None)) <= 15
