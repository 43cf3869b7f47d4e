import pytest

from calibrate.findings import place, read_review
from calibrate.findings.files import FileIndex
from calibrate.schema.finding import Finding

CART = "src/shop/cart.py"


@pytest.mark.parametrize(
    "path",
    [
        CART,
        f"./{CART}",
        f"a/{CART}",
        f"b/{CART}",
        f"@{CART}",
        "src\\shop\\cart.py",
        f"/srv/code/{CART}",
        f"project/{CART}",
        "cart.py",
        "shop/cart.py",
        "src/\u2060shop/\u00adcart.py",
    ],
)
def test_spellings_of_one_file(tree, path):
    assert tree.resolve(path) == CART


@pytest.mark.parametrize(
    "path", ["util.py", "old.py", "art.py", f"../{CART}", f"/lib/site-packages/{CART}", "/cart.py", ""]
)
def test_paths_that_name_no_one_file(tree, path):
    assert tree.resolve(path) is None


def test_one_util_is_never_taken_for_another(tmp_path):
    assert FileIndex(tmp_path, [], ["a/util.py"]).resolve("b/util.py") is None
    assert FileIndex(tmp_path, [], ["a/util.py"]).resolve(f"{tmp_path}/util.py") is None
    assert FileIndex(tmp_path, ["util.py"], ["a/util.py"]).resolve("util.py") == "util.py"
    assert FileIndex(tmp_path, ["util.py"], ["a/util.py"]).resolve("a/util.py") == "a/util.py"


def test_a_foreign_root_is_dropped_only_where_one_file_fits(tmp_path):
    tree = FileIndex(tmp_path, ["m.py"], ["app/m.py"])
    assert tree.resolve("/srv/app/m.py") is None
    assert tree.resolve(f"{tmp_path}/vendor/m.py") is None


def test_links(tmp_path):
    real, root = tmp_path / "real dir", tmp_path / "root"
    real.mkdir()
    root.symlink_to(real)
    (real / "x.py").write_text("one\ntwo")
    (real / "link.py").symlink_to("x.py")
    tree = FileIndex(root, ["x.py", "link.py"], [])
    for path in (root / "x.py", real / "x.py", (real / "x.py").as_uri()):
        assert tree.resolve(str(path)) == "x.py"
    assert tree.lines("x.py") == ("one", "two")
    assert tree.lines("link.py") == ()


def test_place(tree):
    placed = place(Finding(file="cart.py", line=5, end_line=2, text="x"), tree)
    assert placed == Finding(file=CART, line=5, text="x")
    assert place(Finding(file="util.py", line=5, text="x"), tree) == Finding(text="x")


@pytest.mark.parametrize("head", [b"# Prices.\n", b"# coding: cp1252\n"])
@pytest.mark.parametrize("seen", ["é €".encode(), "é €".encode("cp1252"), "\ufffd \ufffd".encode()])
def test_a_quote_is_found_in_a_file_that_is_not_utf_8(tmp_path, head, seen):
    (tmp_path / "old.py").write_bytes(head + 'sign = "caf"\nsign = "café €"\n'.encode("cp1252"))
    (tmp_path / "new.py").write_text('sign = "cafè £"\n', encoding="utf-8")
    files = ["old.py", "new.py"]
    output = b'QUOTE: sign = "caf%s"\nSEVERITY: high\nNOTE: The sign is wrong.\n' % seen
    [finding] = read_review(output, FileIndex(tmp_path, files, files)).findings
    assert (finding.file, finding.line) == ("old.py", 3)
