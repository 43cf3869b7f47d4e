"""Past bugs in the changes that wrote them, healthy changes beside them, and which fixes give a fair bug."""

import json
import random
import sys
from pathlib import Path

import pytest

from calibrate.git.history import Logged
from calibrate.history.pull_requests import PullRequests
from calibrate.planning.sources.history.cutting import cut, source_lines
from tests.project import AFTER, BEFORE, PLANTS, fix_for

PYTEST = ("--witness-cmd", f"{sys.executable} -m pytest -q")
BUGGY = AFTER.replace("age >= 18", "age > 18")
TEST = "import shop\n\ndef test_boundary():\n    assert shop.is_adult(18)\n"
SEEN = "git log -1 --format=%B; git diff --name-only {base}"


@pytest.fixture(autouse=True)
def bare_pytest(monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")


def fix(project, files=None, message="Fix the boundary", test=TEST):
    name = f"tests/test_{project.git('rev-list', '--count', 'HEAD')}.py"
    return project.commit({**(files or {"shop.py": AFTER}), name: test}, message)


def merge(project, commits, message):
    project.git("checkout", "-q", "-b", "topic")
    for files, said in commits:
        project.commit(files, said)
    project.git("checkout", "-q", "-")
    project.commit({"meanwhile.txt": project.git("rev-parse", "HEAD")}, "Something else")
    project.git("merge", "-q", "--no-ff", "topic", "-m", message)
    project.git("branch", "-qD", "topic")
    return project.git("rev-parse", "HEAD")


def plan(project, *args):
    return project.cli("plan", "--source", "history", "--allow-empty", "--json", *args).json


def only_bug(suite):
    [case] = suite["cases"]
    [plant] = case["plants"]
    return case["commit"], plant


def reason_for(commit, suite):
    return next(each["reason"] for each in suite["dropped"] if each["commit"] == commit)


def look(project, suite, shell=SEEN):
    return project.look(shell, "--suite", project.outside(suite), plants=None)


def test_the_case_is_the_whole_merged_branch_under_its_own_title(project):
    project.commit({"shop.py": BEFORE})
    branch = [({"shop.py": BUGGY}, "Check ages"), ({"tax.py": "RATE = 2\n"}, "Add the rate")]
    origin = merge(project, branch, "Merge pull request #7 from ann/prices\n\nSell to adults only")
    fix(project)
    suite = plan(project, *PYTEST)
    commit, plant = only_bug(suite)
    assert (commit, plant["originEvidence"]) == (origin, "test")
    assert look(project, suite) == "Sell to adults only\n\nCheck ages\n\nAdd the rate\n\nshop.py\ntax.py\n"


def test_a_release_merge_is_looked_into(project):
    project.commit({"shop.py": BEFORE})
    project.git("checkout", "-q", "-b", "stable")
    origin = merge(project, [({"shop.py": BUGGY}, "Check ages")], "Merge branch 'ages' into 'stable'")
    project.commit({"other.py": "A = 1\n"})
    project.git("checkout", "-q", "trunk")
    project.git("merge", "-q", "--no-ff", "stable", "-m", "Merge branch 'stable'")
    fix(project)
    assert only_bug(plan(project))[0] == origin


def test_moves_renames_and_reformatting_are_followed_and_the_bug_is_told_in_the_old_names(project):
    project.commit({"shop.py": BEFORE})
    origin = project.commit({"shop.py": BUGGY}, "Add prices")
    project.commit({"shop.py": BUGGY.replace("if age > 18:", "if (\n        age > 18\n    ):")}, "Format")
    moved = "def of_age(years):\n    if years > 18:\n        return True\n    return False\n"
    project.commit({"shop.py": BEFORE + BUGGY[BUGGY.index("# Everything") :], "ages.py": moved}, "Split")
    fix(project, {"ages.py": moved.replace(">", ">=")})
    commit, plant = only_bug(plan(project))
    assert (commit, plant["file"], plant["line"], plant["originEvidence"]) == (origin, "shop.py", 7, "diff")
    assert (plant["mutated"], plant["original"]) == ("    if age > 18:", "    if age >= 18:")
    assert "`is_adult`" in plant["defect"] and "of_age" not in plant["defect"]


def test_a_bug_is_followed_through_versions_that_today_s_python_cannot_parse(project):
    member = "class Shop:\n    RATE = 2\n\n    def is_adult(self, age):\n        return age > 18\n"
    project.commit({"shop.py": 'print "hello"\n'})
    origin = project.commit({"shop.py": f'print "hello"\n{member}'}, "Add the shop")
    project.commit({"shop.py": member}, "Port to Python 3")
    fix(project, {"shop.py": member.replace(">", ">=")})
    commit, plant = only_bug(plan(project))
    assert (commit, plant["line"], plant["functionLines"]) == (origin, 6, [5, 6])


def test_a_guard_that_was_taken_away_is_traced_to_the_change_that_took_it(project):
    project.commit({"shop.py": AFTER})
    origin = project.commit({"shop.py": AFTER.replace('    if name is None:\n        return "nobody"\n', "")})
    project.commit({"notes.txt": "Later."})
    fix(project)
    suite = plan(project)
    commit, plant = only_bug(suite)
    assert (commit, plant["fixInDiff"]) == (origin, True)
    report = project.run([], "--suite", project.outside(suite), plants=None).json
    assert report["perGiveaway"]["diff"]["total"] == 1


def test_the_test_finds_the_change_that_made_harmless_lines_wrong(project):
    harmless = BUGGY.replace("    if age > 18", "    age = age + 1\n    if age > 18")
    project.commit({"shop.py": harmless})
    origin = project.commit({"shop.py": BUGGY}, "Take ages as they are")
    fix(project)
    assert only_bug(plan(project, *PYTEST))[0] == origin


def test_a_rewrite_that_kept_the_bug_did_not_write_it(project):
    first = project.commit({"shop.py": "def is_adult(age):\n    return int(age) in range(19, 200)\n"})
    project.commit({"shop.py": "def is_adult(age):\n    return 18 < age\n"}, "Simplify")
    fix(project, {"shop.py": "def is_adult(age):\n    return 18 <= age\n"})
    commit, plant = only_bug(plan(project, *PYTEST))
    assert (commit, plant["mutated"]) == (first, "    return int(age) in range(19, 200)")


def test_the_diff_alone_is_not_trusted_where_the_function_changed_much_since(project):
    project.commit({"shop.py": BUGGY})
    grown = "    age = round(age - offset(age, now().year) + bonus[age % 4])\n" * 3 + "    if age >"
    project.commit({"shop.py": BUGGY.replace("    if age >", grown)})
    fixed = fix(project, {"shop.py": AFTER.replace("    if age >", grown)})
    assert "no trustworthy origin" in reason_for(fixed, plan(project))


@pytest.mark.parametrize("name", ["is_adult", "may_vote"])
def test_the_diff_alone_is_not_trusted_for_a_rewrite_of_a_function_that_was_edited_again(project, name):
    project.commit({"shop.py": f"def {name}(age):\n    return int(age) in range(19, 200)\n"})
    project.commit({"shop.py": "def is_adult(age):\n    return 18 < age\n"}, "Simplify")
    project.commit({"shop.py": "def is_adult(age):\n    assert age\n    return 18 < age\n"})
    fixed = fix(project, {"shop.py": "def is_adult(age):\n    assert age\n    return 18 <= age\n"})
    assert "no trustworthy origin" in reason_for(fixed, plan(project))


def test_a_bug_that_never_left_its_pull_request_is_left_out_and_counted(project):
    project.commit({"shop.py": BEFORE})
    branch = [
        ({"shop.py": BUGGY}, "Check ages"),
        ({"shop.py": AFTER, "tests/test_a.py": TEST}, "Fix the boundary"),
    ]
    merge(project, branch, "Merge branch 'ages'")
    result = project.cli("plan", "--source", "history", "--json")
    assert result.refused("no-plants", "written and fixed in one pull request", "--view snapshot")


def test_a_model_chooses_the_origin_where_no_test_can(project):
    project.commit({"shop.py": BUGGY.replace("return False", "return 0")})
    second = project.commit({"shop.py": BUGGY})
    fixed = fix(project)

    def planter(change):
        label = {"kind": "bug", "category": "off-by-one", "defect": "Late words."}
        return "--planter-cmd", project.script(f"""
            is_origin = "BEGIN CHANGE 2" in sys.stdin.read()
            print(json.dumps({{"change": {change}, "defect": "Early words."}} if is_origin else {label}))
        """)

    commit, plant = only_bug(plan(project, *planter(2)))
    assert (commit, plant["originEvidence"], plant["defect"]) == (second, "model", "Early words.")
    assert "none of the changes" in reason_for(fixed, plan(project, *planter(0)))
    assert only_bug(plan(project, *planter(9)))[1]["originEvidence"] == "diff"


def test_bugs_of_one_change_share_a_review_and_a_large_change_is_cut(project):
    project.commit({"shop.py": BEFORE, "far/old.py": "A = 1\n"})
    both = BUGGY.replace("price + tax", "price - tax")
    bulk = {f"{folder}part{n}.py": "B = 1\n" * 25 for folder in ("", "far/") for n in range(4)}
    project.commit({"shop.py": both, "far/old.py": "A = 2\n" * 25, **bulk}, "Add everything")
    fix(project, {"shop.py": BUGGY}, "Fix the sum")
    fix(project)
    suite = plan(project, "--case-lines", 100)
    [case] = suite["cases"]
    assert len(case["plants"]) == 2 and len(case["shown"]) == 3
    title, _, *files = look(project, suite, f"{SEEN}; head -n1 far/old.py").splitlines()
    assert (title, files) == ("Add everything", [*case["shown"], "A = 2"])
    assert "1 large change" in project.cli("report", "latest").out


def test_a_cut_keeps_what_is_needed_with_neighbours_and_stays_small():
    for seed in range(200):
        chance = random.Random(seed)
        sizes = {
            f"{chance.choice('ab')}/f{n}.py": chance.randint(1, 50) for n in range(chance.randint(1, 30))
        }
        needed = chance.sample(sorted(sizes), 1)
        shown = cut(sizes, needed, 100) or list(sizes)
        assert set(needed) <= set(shown) and len(shown) >= min(3, len(sizes))
        assert source_lines(sizes, shown) <= 150


@pytest.mark.parametrize("view", ["pull-request", "snapshot"])
def test_notes_on_a_bug_are_hidden_and_a_warning_comment_is_marked(project, view):
    marked = TEST.replace("def ", "import pytest\n@pytest.mark.xfail(reason='SECRET')\ndef ")
    project.commit({"shop.py": BEFORE})
    project.commit({"KNOWN_ISSUES.md": "`is_adult` has a SECRET.", "tests/test_other.py": marked})
    project.commit({"shop.py": BUGGY.replace("18:", "18:  # FIXME: eighteen?"), "tests/test_a.py": marked})
    project.commit({"shop.py": AFTER, "tests/test_a.py": TEST}, "Fix the boundary")
    suite = plan(project, "--view", view)
    assert only_bug(suite)[1]["hinted"]
    assert "SECRET" not in look(project, suite, "git log --all -p; find . -type f | xargs cat")


@pytest.fixture
def aged(project, monkeypatch):
    """One buggy change, and four others: one healthy, one fixed without a test, one reverted, and one too young."""

    def on(day, files, message):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"{1_600_000_000 + day * 86_400} +0000")
        return project.commit(files, message)

    def module(name):
        return {f"{name}.py": AFTER.replace("amount", f"{name}_amount").replace("age", f"{name}_age")}

    on(0, {"shop.py": BEFORE}, "Start")
    on(1, {"shop.py": BUGGY}, "Add prices")
    on(2, module("mended"), "Add one")
    project.healthy = on(3, {"sound.py": "def half(price):\n    return price // 2\n"}, "Add halves")
    on(4, module("undone"), "Add two (#12)")
    on(5, {"undone.py": None}, "Back out #12")
    on(6, {"mended.py": module("mended")["mended.py"].replace("+ tax", "+ tax + 1")}, "Fix rounding")
    on(7, {"mended.py": module("mended")["mended.py"].replace("+ tax", "+ tax + 2")}, "Fix rounding again")
    on(8, {"mended.py": None}, "Revert it all")
    on(300, {"shop.py": AFTER, "tests/test_a.py": TEST}, "Fix the boundary")
    on(301, module("young"), "Add three")
    return project


def test_a_healthy_change_is_old_enough_and_no_fix_or_revert_points_to_it(aged):
    suite = plan(aged, "--healthy", 5)
    assert [(each["commit"], each["plants"]) for each in suite["cases"] if each["view"] == "healthy"] == [
        (aged.healthy, [])
    ]
    assert len(plan(aged)["cases"]) == 1
    assert aged.cli("plan", "--healthy", 1, "--json").refused("usage", "--source history")


def test_healthy_changes_look_like_the_others_and_feed_the_noise_gate(aged):
    suite, seen = aged.outside(plan(aged, "--healthy", 1)), aged.outside("", ".txt")

    def run(remarks, *args):
        noise = [{"file": "sound.py", "line": 1, "message": f"Remark {n}"} for n in range(remarks)]
        reviewer = aged.script(f"""
            facts = subprocess.getoutput("git branch; git log -1 --format=%an; ls -A .git")
            open({seen!r}, "a").write(json.dumps(facts) + "\\n")
            print(json.dumps({noise} if Path("sound.py").exists() else [{fix_for(PLANTS[0])}]))
        """)
        return aged.run(reviewer, "--suite", suite, *args, plants=None)

    quiet, loud = run(0, "--baseline"), run(12)
    assert (quiet.code, quiet.json["healthy"]) == (0, {"reviews": 1, "quiet": 1, "noisePerReview": [0, 0]})
    assert (loud.code, loud.json["healthy"]) == (3, {"reviews": 1, "quiet": 0, "noisePerReview": [0, 12]})
    assert len(set(Path(seen).read_text().splitlines())) == 1
    assert any("--baseline makes no review" in each for each in quiet.json["warnings"])
    honest = aged.script("""
        code, _, said = sys.stdin.read().partition("BEGIN FINDING")
        print(json.dumps({"verdict": "valid" if "Remark" in said or "age > 18" in code else "invalid"}))
    """)
    shard = run(12, "--shard", "2/2", "--assessor-cmd", honest).json
    assert (shard["plants"], shard["assessor"]["trusted"]) == ([], True)
    assert shard["healthy"]["noisePerReview"][1] < 12


@pytest.mark.parametrize(
    "message",
    [
        "Undo\n\nThis reverts commit {fix:.8}.",
        'Revert "Fix the boundary (#4)"',
        "Go back\n\nReverts shop/shop#4",
    ],
)
def test_a_fix_that_was_reverted_is_no_bug_even_after_the_chosen_commits(project, message):
    first = project.commit({"shop.py": BUGGY})
    fixed = fix(project, message="Fix the boundary (#4)")
    revert = fix(project, {"shop.py": BUGGY.replace("False", "None")}, message.format(fix=fixed))
    assert reason_for(fixed, plan(project, "--commits", f"{first}..{fixed}")) == "was reverted"
    assert reason_for(revert, plan(project)) == "reverts another commit"


def test_a_fix_that_was_silently_undone_is_no_bug(project):
    project.commit({"shop.py": BUGGY})
    fixed = fix(project)
    project.commit({"shop.py": BUGGY}, "Ages again")
    assert reason_for(fixed, plan(project)) == "was reverted"


@pytest.mark.parametrize(
    ("name", "before", "after", "message", "reason"),
    [
        ("a.py", "return x[0]", "return t.cast(dict[str, int], x[0])", "Fix it", "changes no behaviour"),
        ("a.py", "y = x[0]\n    return y", "z = x[0]\n    return z", "Fix it", "changes no behaviour"),
        ("a.py", "LIMIT = 10\n    return x", "return x", "Fix it", "changes no behaviour"),
        ("a.ts", "const limit = 10\n  return x", "return x", "Fix it", "changes no behaviour"),
        ("a.ts", "return x.y.z", "return (x.y as Thing<string>[])!.z", "Fix it", "changes no"),
        ("a.py", "return x.old()", "return x.new()", "Fix a crash on Python 3.12", "the outside world"),
    ],
)
def test_a_change_that_mends_no_mistake_is_no_bug(project, name, before, after, message, reason):
    shape = "def f(x):\n    {}\n" if name == "a.py" else "export function f(x) {{\n  {}\n}}\n"
    project.commit({name: shape.format(before)})
    fixed = fix(project, {name: shape.format(after)}, message)
    assert reason in reason_for(fixed, plan(project))


def test_tidying_beside_a_fix_is_no_part_of_the_bug(project):
    project.commit({"shop.py": BUGGY})
    fix(project, {"shop.py": AFTER.replace("amount", "due").replace("name.title()", "str.title(name)")})
    assert [len(only_bug(plan(project, *args))[1]["also"]) for args in ((), PYTEST)] == [1, 0]


def test_one_mistake_in_five_places_is_one_bug_in_one_commit_or_in_many(project):
    def reader(n, code="open(path)"):
        return {f"read{n}.py": f"def read{n}(path):\n    return {code}.read()\n"}

    def readers(numbers, *code):
        return {name: text for n in numbers for name, text in reader(n, *code).items()}

    project.commit(readers(range(7)))
    fixed = 'open(path, encoding="utf-8")'
    fix(project, readers(range(5), fixed), "Fix the encoding of files")
    later = [fix(project, reader(n, fixed), f"Fix the encoding of files, part {n}") for n in (5, 6)]
    suite = plan(project)
    assert len(only_bug(suite)[1]["also"]) == 4
    assert [reason_for(each, suite) for each in later] == ["repeats another fix"] * 2


@pytest.mark.parametrize("is_merged", [False, True])
def test_an_advisory_is_a_security_bug_whatever_it_says(project, is_merged):
    project.commit({"shop.py": BUGGY})
    files = {"shop.py": AFTER, "tests/test_a.py": TEST}
    if is_merged:
        merge(project, [(files, "Add a check")], "Merge commit from fork")
    else:
        project.commit(files, "Merge commit from fork\n\n* Add a check")
    label = json.dumps({"kind": "bug", "category": "off-by-one", "defect": "A slip."})
    for args in ((), ("--planter-cmd", project.saying(label))):
        assert only_bug(plan(project, *args))[1]["category"] == "security"


def test_every_commit_lands_once_and_after_its_parents():
    for seed in range(100):
        chance, commits = random.Random(seed), [Logged("0", (), 0, "", "Start")]
        for number in range(1, 30):
            parents = chance.sample([each.id for each in commits[-6:]], min(chance.choice([1, 1, 2]), number))
            said = chance.choice(["Merge branch 'main'", "Merge pull request #1 from a/b", "Work"])
            commits.append(Logged(str(number), tuple(parents), number, "", said))
        history = PullRequests(commits[::-1])
        landed = history.position
        assert sorted(landed.values()) == list(range(len(landed)))
        assert all(
            landed[parent] < landed[each] for each in landed for parent in history.commits[each].parents
        )
        assert all(landed[history.holding(each)] >= landed[each] for each in landed)
