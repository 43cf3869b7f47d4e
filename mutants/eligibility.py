"""Which files take generated plants."""

import re
from pathlib import PurePosixPath

from mutants.languages import LANGUAGES, NOT_SOURCE, is_source, language_of

MAX_SOURCE_BYTES = 2 * 1024 * 1024

# `testing` and `spec` are left out: libraries ship real code under both.
_TEST_DIRECTORIES = {"test", "tests", "__tests__", "__mocks__", "testdata", "unittests", "e2e"}
_TEST_DIRECTORY = re.compile(r".+[_.-]tests", re.IGNORECASE)
_TEST_FILE = re.compile(
    r"test_.*\.\w+ | .+_(tests?|unittest)\.\w+ | .+_spec\.(rb|lua) | .*[a-z0-9]Tests?\.(java|kt|cs|php|swift|scala)",
    re.VERBOSE,
)
_TEST_DATA = re.compile(
    r"(^|/)(test[-_]?(data|cases|files)|_tests?|testing|fixtures|specs?|_*snapshots_*|golden)/|\.(test|snap|golden|expected|phpt)$"
)
_VENDORED_DIRECTORIES = {
    *("vendor", "_vendor", "vendored", "_vendored", "third_party", "third-party", "thirdparty"),
    *("node_modules", "site-packages", ".venv", ".tox"),
}
_GENERATED_FILE = re.compile(r".+(_pb2|_pb2_grpc|[_.]generated|\.gen)\.\w+")
_GENERATED_NOTICE = re.compile(
    rb"@generated\b|\bdo not edit\b"
    rb"|^\W*(this (file|code|module) (is|was|has been) |file |code )(auto-?|automatically )?generated\b"
    rb"|^\W*((auto-?|automatically )generated\b|generated (by|from|with|automatically)\b)",
    re.IGNORECASE,
)
_HEADER_LINES = 10


def is_test(path: str) -> bool:
    """Whether the path is a test or its support, by the conventions of any common language."""
    *directories, name = path.split("/")
    language = language_of(path)
    own, folders = language.test_names, language.test_folders
    return bool(_TEST_FILE.fullmatch(name) or (own and own.fullmatch(name))) or any(
        each.lower() in _TEST_DIRECTORIES
        or _TEST_DIRECTORY.fullmatch(each)
        or (folders and folders.fullmatch(each))
        for each in directories
    )


def is_test_data(path: str) -> bool:
    """Whether a file that is no source holds the cases or the expected results of tests."""
    return not is_source(path) and bool(_TEST_DATA.search(path))


def is_companion(path: str) -> bool:
    """Whether it lists dependencies or follows from the source, so that a fix may change it in passing."""
    name = path.rpartition("/")[2]
    is_manifest = any(each.manifests and each.manifests.fullmatch(name) for each in LANGUAGES)
    return is_manifest or path_skip_reason(path) in (
        "build output",
        "minified or bundled code",
        "type declarations",
    )


def path_skip_reason(path: str) -> str | None:
    """Why a file of this name takes no generated plants, or None when it may."""
    file = PurePosixPath(path)
    directories = set(file.parts[:-1])
    if not is_source(path):
        return NOT_SOURCE
    if re.search("[\ud800-\udfff]", path):
        return "its name is not valid UTF-8"
    if is_test(path):
        return "a test file"
    if directories & _VENDORED_DIRECTORIES:
        return "vendored code"
    if _GENERATED_FILE.fullmatch(file.name) or directories & {"generated", "_generated", "__generated__"}:
        return "generated code"
    return next(
        (reason for reason, pattern in language_of(path).skipped if re.search(pattern, str(file))), None
    )


def content_skip_reason(path: str, data: bytes) -> str | None:
    """Why a file with these bytes takes no generated plants, or None when it may."""
    if len(data) > MAX_SOURCE_BYTES:
        return f"larger than {MAX_SOURCE_BYTES // 2**20} MB"
    if b"\0" in data:
        return "a binary file"
    if reason := language_of(path).content_skip_reason(data):
        return reason
    for line in data[:4096].removeprefix(b"\xef\xbb\xbf").splitlines()[:_HEADER_LINES]:
        # A notice stands in a comment or opens a docstring; other lines may only talk about one.
        if line.startswith((b"#", b"//", b"/*", b" * ", b'"""', b"'''")) and _GENERATED_NOTICE.search(line):
            return "generated code"
    return None
