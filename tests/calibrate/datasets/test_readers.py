"""Reading the files of the public sets."""

import pytest

from calibrate.datasets import read_aacr, read_reviewbench
from calibrate.errors import CalibrationError
from tests.public_sets import BASE, HEAD, aacr_comment, aacr_record, finding, pull, written


def test_aacr_joins_accepted_and_rejected_comments_of_one_pull_request(tmp_path):
    accepted = [aacr_record([aacr_comment("Wrong \0\ud800.", from_line=9, to_line=4, side="left")])]
    rejected = [aacr_record([aacr_comment("No.")]), aacr_record([aacr_comment()], number=2)]
    written(tmp_path, {"dataset/positive_samples.json": accepted, "dataset/negative_samples.json": rejected})
    first, second = read_aacr(tmp_path).pulls
    assert (str(first.pull_request), first.pull_request.base, first.head) == ("acme/shop#1", BASE, HEAD)
    assert [(each.text, each.accepted, each.lines, each.in_base) for each in first.comments] == [
        ("Wrong ??.", True, (4, 9), True),
        ("No.", False, (7, 7), False),
    ]
    assert not second.comments[0].accepted
    with pytest.raises(CalibrationError, match="rejected comments"):
        read_aacr(tmp_path / "dataset/negative_samples.json")


def test_the_later_layout_gives_the_whole_set_unless_its_selection_is_named(tmp_path):
    whole = [aacr_record([aacr_comment()], number=n, created_at="2025-01-01") for n in (1, 2)]
    written(
        tmp_path, {"dataset/v1/positive_samples.json": whole, "dataset/v2/positive_samples.json": whole[:1]}
    )
    read = [read_aacr(each) for each in (tmp_path, tmp_path / "dataset/v2")]
    assert [(each.about.name, len(each.pulls)) for each in read] == [("AACR-Bench", 2), ("AACR-Bench v2", 1)]


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"githubPrUrl": "https://example.com/acme/shop/pull/1"}, "githubPrUrl"),
        ({"githubPrUrl": "https://github.com/../shop/pull/1"}, "githubPrUrl"),
        ({"githubPrUrl": "https://github.com/acme/../pull/1"}, "githubPrUrl"),
        ({"githubPrUrl": "https://github.com/acme/.git/pull/1"}, "githubPrUrl"),
        ({"githubPrUrl": "https://github.com/-acme/shop/pull/1"}, "githubPrUrl"),
        ({"source_commit": "--all"}, "source_commit"),
        ({"target_commit": "HEAD"}, "target_commit"),
        ({"target_commit": HEAD + "\n"}, "target_commit"),
        ({"comments": [aacr_comment(line="7")]}, "comments.0.from_line"),
        ({"comments": [aacr_comment(" ")]}, "comments.0.note"),
        ({"comments": [aacr_comment(category="Novel")]}, "comments.0.category"),
    ],
)
def test_a_malformed_record_is_named(tmp_path, change, field):
    written(tmp_path, {"positive_samples.json": [aacr_record([]), aacr_record([]) | change]})
    with pytest.raises(CalibrationError, match=rf"(?s)Record 2 \(https.*positive_samples.json.*- {field}"):
        read_aacr(tmp_path)


def test_reviewbench_takes_titles_from_its_manifest_and_accounts_for_what_only_one_side_has(tmp_path):
    golden = {f"golden/{n}.json": {"pr": pull(number=n), "findings": [finding(tp_fp="fp")]} for n in (1, 2)}
    assert [each.unusable for each in read_reviewbench(written(tmp_path, golden)).pulls] == [None, None]
    manifests = {
        "corpus/manifest.json": [pull(title="Add prices", body=None, language="Go"), pull(number=3)],
        "corpus/test/test.json": [pull(number=2)],
    }
    pulls = read_reviewbench(written(tmp_path, manifests)).pulls
    assert [(each.pull_request.number, each.title, each.unusable) for each in pulls] == [
        (1, "Add prices", None),
        (3, "", "it has no golden file"),
        (2, "", "the manifest does not list it"),
    ]
    assert (pulls[0].comments[0].accepted, pulls[0].comments[0].severity) == (False, "high")
    part = read_reviewbench(tmp_path / "corpus/test/test.json").pulls
    assert [each.pull_request.number for each in part if not each.unusable] == [2]
    written(tmp_path, {"golden/4.json": {"pr": pull("acme/shop/../.."), "findings": []}})
    with pytest.raises(CalibrationError, match=r"(?s)4\.json is malformed.*pr\.repo"):
        read_reviewbench(tmp_path)


def test_the_revision_is_a_commit_only_while_that_holds_the_files(project):
    written(project.root, {"dataset/positive_samples.json": [aacr_record([])]})
    commit = project.commit({})
    assert read_aacr(project.root).revision == commit
    written(project.root, {"dataset/positive_samples.json": []})
    assert read_aacr(project.root).revision.startswith("sha256:")
