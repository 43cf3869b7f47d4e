"""Which files take generated plants."""

import re
from pathlib import PurePosixPath

MAX_SOURCE_BYTES = 2 * 1024 * 1024
JAVASCRIPT_SUFFIXES = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")

# `testing` and `spec` are left out: libraries ship real code under both.
_TEST_DIRECTORIES = {"test", "tests", "__tests__", "__mocks__", "testdata", "unittests", "e2e"}
_TEST_DIRECTORY = re.compile(r".+[_.-]tests", re.IGNORECASE)
_TEST_FILE = re.compile(
    r"(conftest|tests?)\.py | test_.*\.\w+ | .+_(tests?|unittest)\.\w+ | .+\.(test|spec)\.[cm]?[jt]sx?"
    r"| .+_spec\.(rb|lua) | .*[a-z0-9]Tests?\.(java|kt|cs|php|swift|scala)",
    re.VERBOSE,
)
_VENDORED_DIRECTORIES = {
    *("vendor", "_vendor", "vendored", "_vendored", "third_party", "third-party", "thirdparty"),
    *("node_modules", "site-packages", ".venv", ".tox"),
}
_BUILD_SCRIPTS = {"setup.py", "noxfile.py", "versioneer.py"}
_GENERATED_FILE = re.compile(r".+(_pb2|_pb2_grpc|[_.]generated)\.(py|[cm]?[jt]sx?)")
_GENERATED_NOTICE = re.compile(
    rb"@generated\b|\bdo not edit\b"
    rb"|^\W*(this (file|code|module) (is|was|has been) |file |code )(auto-?|automatically )?generated\b"
    rb"|^\W*((auto-?|automatically )generated\b|generated (by|from|with|automatically)\b)",
    re.IGNORECASE,
)
_HEADER_LINES = 10
_DECLARATIONS = re.compile(r".+\.d(\.\w+)?\.[cm]?ts")
_BUNDLE_NAME = re.compile(r"(.+[.-]min|(.+\.)bundle|.+\.(umd|chunk))\.[cm]?js")
_TOOL_SETTINGS = re.compile(r"(.+\.config|karma\.conf|\..+rc|[gG](ulp|runt)file)\.[cm]?[jt]s")
_OUTPUT_DIRECTORIES = {"dist", "build", ".next", ".nuxt", ".yarn"}
_BUNDLER_MARK = re.compile(
    rb"^//# sourceMappingURL=|^(/\*+/)?[ \t]*function __webpack_require__\(", re.MULTILINE
)
_MINIFIED_LINE_BYTES = 500


def is_test(path: str) -> bool:
    """Whether the path is a test or its support, by the conventions of any common language."""
    *directories, name = path.split("/")
    return bool(_TEST_FILE.fullmatch(name)) or any(
        directory.lower() in _TEST_DIRECTORIES or _TEST_DIRECTORY.fullmatch(directory)
        for directory in directories
    )


def path_skip_reason(path: str) -> str | None:
    """Why a file of this name takes no generated plants, or None when it may."""
    file = PurePosixPath(path)
    directories = set(file.parts[:-1])
    if file.suffix not in (".py", *JAVASCRIPT_SUFFIXES):
        return "not Python, JavaScript or TypeScript source"
    if re.search("[\ud800-\udfff]", path):
        return "its name is not valid UTF-8"
    if is_test(path):
        return "a test file"
    if directories & _VENDORED_DIRECTORIES:
        return "vendored code"
    if file.name in _BUILD_SCRIPTS:
        return "a build script"
    if file.name == "conf.py" and directories & {"doc", "docs"}:
        return "documentation settings"
    if _GENERATED_FILE.fullmatch(file.name) or directories & {"generated", "_generated", "__generated__"}:
        return "generated code"
    return None if file.suffix == ".py" else _javascript_skip_reason(file.name, directories)


def _javascript_skip_reason(name: str, directories: set[str]) -> str | None:
    if _DECLARATIONS.fullmatch(name):
        return "type declarations"
    if _BUNDLE_NAME.fullmatch(name):
        return "minified or bundled code"
    if directories & _OUTPUT_DIRECTORIES:
        return "build output"
    return "a tool's settings" if _TOOL_SETTINGS.fullmatch(name) else None


def _is_minified_or_bundled(data: bytes) -> bool:
    # One long line may be a data URL; a minified file is mostly long lines.
    in_long_lines = sum(len(line) for line in data.splitlines() if len(line) > _MINIFIED_LINE_BYTES)
    return in_long_lines > len(data) / 2 or bool(_BUNDLER_MARK.search(data))


def content_skip_reason(path: str, data: bytes) -> str | None:
    """Why a file with these bytes takes no generated plants, or None when it may."""
    if len(data) > MAX_SOURCE_BYTES:
        return f"larger than {MAX_SOURCE_BYTES // 2**20} MB"
    if b"\0" in data:
        return "a binary file"
    if path.endswith(JAVASCRIPT_SUFFIXES) and _is_minified_or_bundled(data):
        return "minified or bundled code"
    for line in data[:4096].removeprefix(b"\xef\xbb\xbf").splitlines()[:_HEADER_LINES]:
        # A notice stands in a comment or opens a docstring; other lines may only talk about one.
        if line.startswith((b"#", b"//", b"/*", b'"""', b"'''")) and _GENERATED_NOTICE.search(line):
            return "generated code"
    return None
