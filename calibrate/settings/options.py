"""Every option, once. The flags, the config file and the Python API are all made from these."""

import re
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal

from pathspec import GitIgnoreSpec
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from calibrate.findings import FORMATS
from calibrate.schema.finding import Severity
from calibrate.schema.gate import Basis
from calibrate.schema.hosted import ForgeName

DEFAULT_PLANTS = 8
DEFAULT_MAX_TOKENS = 16_000
DEFAULT_SOURCES: tuple[Literal["operator"]] = ("operator",)


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple | set | frozenset) else [value]


def _comma_separated(value: Any) -> Any:
    pieces = (item.split(",") if isinstance(item, str) else [item] for item in _listed(value))
    return [
        word.strip() if isinstance(word, str) else word for piece in pieces for word in piece if word != ""
    ]


def _floors(value: Any) -> Any:
    if isinstance(value, dict):
        return value
    pairs = [str(item).rpartition("=") for item in _comma_separated(value)]
    if not all(name for name, _, _ in pairs):
        raise ValueError("write it as CATEGORY=FLOOR, such as off-by-one=0.8")
    return {name.strip(): floor for name, _, floor in pairs}


def _patterns(value: tuple[str, ...]) -> tuple[str, ...]:
    patterns = tuple(pattern.removeprefix(".") if pattern.startswith("./") else pattern for pattern in value)
    GitIgnoreSpec.from_lines(patterns)  # A malformed pattern raises a ValueError that names it.
    return patterns


def _known_format(name: str) -> str:
    if name not in FORMATS:
        raise ValueError(f"choose one of {', '.join(FORMATS)}")
    return name


def _inside_checkout(pattern: str) -> str:
    if not Path(pattern).parts or Path(pattern).is_absolute() or ".." in Path(pattern).parts:
        raise ValueError("give a path from the top of the repository, such as target/surefire-reports")
    return pattern


def _label(text: str) -> str:
    if not 1 <= len(text.strip()) <= 60 or not text.isprintable() or text.strip() == "latest":
        raise ValueError("give a name of 1 to 60 characters on one line, other than `latest`")
    return text.strip()


def _site(url: str) -> str:
    if not re.fullmatch(r"https?://[^\s/@?#]+(/[\w./~-]*)?", url):
        raise ValueError("give an address such as https://git.example.com, with no user name or token in it")
    return url


def _repository_name(name: str) -> str:
    if not re.fullmatch(r"(?a)[\w.-]+(/[\w.-]+)+", name) or {".", ".."} & {*name.split("/")}:
        raise ValueError("write it as OWNER/NAME, such as shop/review-sandbox")
    return name.removesuffix(".git")


def _shard(text: str) -> str:
    parts = re.fullmatch(r"(\d{1,6})/(\d{1,6})", text)
    if not parts or not 1 <= int(parts[1]) <= int(parts[2]):
        raise ValueError("write it as K/N with K from 1 to N, such as 2/4")
    return text


Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]
Fraction = Annotated[float, Field(ge=0, le=1)]
Positive = Annotated[int, Field(ge=1)]
Seconds = Annotated[float, Field(gt=0)]
Names = Annotated[tuple[str, ...], BeforeValidator(_comma_separated)]
Patterns = Annotated[Names, AfterValidator(_patterns)]
Floors = Annotated[dict[str, Fraction], BeforeValidator(_floors)]


class OptionGroup(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True, defer_build=True
    )


class PlantOptions(OptionGroup):
    """Plants"""

    commit: str = "HEAD"
    """The change to plant in; a merge is taken against its first parent."""
    plants: Positive | None = None
    """Most plants in one review: 8 by default; of past bugs or a plants file, all."""
    scope: Literal["diff", "file"] = "diff"
    """Plant in the lines that the commit changed, or anywhere in its files."""
    min_plants: Positive = 1
    """Fewer plants than this is exit 1."""
    allow_empty: bool = False
    """Exit 0, with no verdict, when there is nothing to plant."""
    files: Names = ()
    """Files to plant in, whole, when the commit has no eligible file (a,b)."""
    source: Annotated[
        tuple[Literal["operator", "history", "model", "rules"], ...],
        BeforeValidator(_comma_separated),
        Field(min_length=1),
    ] = DEFAULT_SOURCES
    """Where plants come from; history is the repository's own fixed bugs. Several may be given (a,b)."""
    rules: Path | None = None
    """Your team's rules, as a TOML file, for --source rules and `classify`."""
    case_lines: Annotated[int, Field(ge=20)] = 1200
    """Most lines of code to show in one review of past bugs."""
    fresh: bool = False
    """Read and prove past bugs again, whatever the store remembers."""
    planter: str | None = None
    """The model that describes past bugs or writes plants, as NAME[:MODEL]. For plants, the first key will do."""
    planter_base_url: str | None = None
    """An OpenAI-compatible server for the planter."""
    planter_cmd: str | None = None
    """A program as the planter: it reads the prompt on stdin and prints its answer."""
    planter_env: Names = ()
    """Environment variables to pass to --planter-cmd (A,B)."""
    planter_max_tokens: Positive = DEFAULT_MAX_TOKENS
    """Most output tokens for one planter call by API, thinking included."""
    planter_effort: Effort | None = None
    """The planter's reasoning effort; by default the model's own."""
    planter_timeout: Seconds = 300
    """Seconds for one planter call."""
    plants_file: Path | None = None
    """Authored plants, for any language."""
    categories: Names = ()
    """Plant only these categories (a,b)."""
    operators: Annotated[Names, AfterValidator(lambda names: tuple(n.replace("_", "-") for n in names))] = ()
    """Use only these operators (a,b)."""
    include: Patterns = ()
    """Plant only in files that match this pattern, written as in .gitignore; repeatable."""
    exclude: Patterns = ()
    """Never plant in files that match this pattern; repeatable."""
    seed: int = 0
    """The same commit, options, version and seed give the same plants."""


class SuiteOptions(OptionGroup):
    """Many commits"""

    last: Positive | None = None
    """Plant in each of the last N commits, merges aside."""
    commits: str | None = None
    """Plant in each commit of a range, A..B."""
    since: date | None = None
    """Take the past bugs that were fixed on this day or later (YYYY-MM-DD)."""
    rounds: Positive = 1
    """Plant sets, and so reviews, for each commit."""
    suite: Path | None = None
    """Replay the frozen suite that `plan --out` wrote."""

    @property
    def many_commits(self) -> bool:
        return bool(self.last or self.commits)


class BatchOptions(OptionGroup):
    """Many reviews"""

    repeats: Positive = 1
    """Make each review this many times."""
    baseline: bool = False
    """Also review each commit unplanted, to tell steady noise from false alarms."""
    jobs: Positive = 1
    """Reviews to run side by side."""
    shard: Annotated[str, AfterValidator(_shard)] | None = None
    """K/N: make only the Kth of N parts of the reviews, for `merge` to join."""
    resume: str | None = None
    """Go on with a stored run (an id, or latest), reusing its finished reviews."""
    max_cost: Annotated[float, Field(gt=0)] | None = None
    """Start no review once the reviewer has reported this many dollars."""


class ProofOptions(OptionGroup):
    """Proof"""

    witness_cmd: str | None = None
    """The project's tests, used to prove plants."""
    witness_junit: Annotated[str, AfterValidator(_inside_checkout)] | None = None
    """The JUnit XML that --witness-cmd writes in the checkout: a file, a folder or a glob."""
    build_cmd: str | None = None
    """Compiles or type-checks a checkout. A mutant that fails it is unviable, and no plant."""
    require_proof: Literal["witnessed", "differs"] | None = None
    """Plant nothing weaker than this."""
    witness_timeout: Seconds = 600
    """Seconds for a witness on the original. A mutant gets a multiple of the time that it took."""
    witness_memory: Positive = 4096
    """Megabytes for a witness."""
    witness_trials: Positive = 100
    """Most candidates to test for one review, before survivors fill its remaining places."""
    witness_jobs: Positive | None = None
    """Witnesses to run side by side; by default one a core, up to 8."""


class CheckoutOptions(OptionGroup):
    """Checkouts"""

    in_place: bool = False
    """Plant in your working tree, not in a blind checkout."""
    uncommitted: bool = False
    """Leave the change uncommitted in the blind checkout, for reviewers of the working tree."""
    copy_paths: Annotated[tuple[Path, ...], BeforeValidator(_listed)] = ()
    """An ignored file or folder to bring into each checkout; repeatable."""
    link: Annotated[tuple[Path, ...], BeforeValidator(_listed)] = ()
    """An ignored folder of dependencies to link into each checkout, not copy; repeatable."""
    setup_cmd: str | None = None
    """Prepares each checkout, after planting."""
    hide_tests: bool = False
    """Leave test files out of the blind checkout."""


class ReviewOptions(OptionGroup):
    """Reviewer"""

    review_cmd: str | None = None
    """The reviewer, run with no shell. Placeholders: {base}, {head}, {diff}, {output}."""
    label: Annotated[str, AfterValidator(_label)] | None = None
    """The reviewer's name in reports, and wherever a run is asked for. By default its command and files name it."""
    review_exit_codes: Annotated[tuple[int, ...], BeforeValidator(_comma_separated), Field(min_length=1)] = (
        0,
        2,
    )
    """Exit codes that mean a finished review; any other is a crash."""
    review_timeout: Seconds = 900
    """Seconds for one review."""
    review_provider: str | None = None
    """The reviewer's model family, to warn when the judge shares it."""
    strict: bool = False
    """Exit 2 when reviewer and judge are one model family."""


class BotOptions(OptionGroup):
    """Bot"""

    bot: str | None = None
    """In place of --review-cmd: the preset of a bot that reviews pull requests, or custom."""
    bot_login: str | None = None
    """The bot's user name, in place of the preset's."""
    bot_trigger: str | None = None
    """The comment that asks the bot for a review, in place of the preset's."""
    bot_preset: Path | None = None
    """A TOML file whose keys replace the preset's."""
    bot_files: Annotated[tuple[Path, ...], BeforeValidator(_listed)] = ()
    """A file or folder to push as it is today, even a workflow; repeatable."""
    bot_poll: Seconds = 15
    """Seconds between two reads of a pull request."""
    forge: ForgeName | None = None
    """The kind of host; by default the preset's."""
    forge_url: Annotated[str, AfterValidator(_site)] | None = None
    """The host's address; by default github.com or gitlab.com."""
    forge_pause: Annotated[float, Field(ge=0)] | None = None
    """Seconds between two writes to the host; by default 1 on GitHub, and otherwise 0."""
    sandbox: Annotated[str, AfterValidator(_repository_name)] | None = None
    """OWNER/NAME of a private repository that serves nothing else. Your code is pushed there."""
    allow_public_sandbox: bool = False
    """Push your code, with bugs in it, to a sandbox that is not private."""


class ReadingOptions(OptionGroup):
    """Reading"""

    format: Annotated[str, AfterValidator(_known_format)] | None = None
    """Read the reviewer's output as this format; by default it is detected."""
    reader: Literal["auto", "rules", "model"] = "auto"
    """Who reads free prose. auto is the judge's model when that is reached by API, and otherwise rules."""
    reader_cmd: str | None = None
    """A program as the reader: it reads the prompt on stdin and prints the findings."""
    reader_env: Names = ()
    """Environment variables to pass to --reader-cmd (A,B)."""
    unreadable: Literal["fail", "miss"] = "fail"
    """Output that shows no review is a failed review; miss scores it as no findings."""


class JudgeOptions(OptionGroup):
    """Judge"""

    scorer: Literal["judge", "string"] = "judge"
    """string scores by location alone: it needs no key, and any remark near a plant counts."""
    judge: str | None = None
    """anthropic, openai, gemini, bedrock or vertex, as NAME[:MODEL], or offline. By default the first key found."""
    tier: Literal["cheap", "mid", "frontier"] = "cheap"
    """Picks the provider's default model."""
    judge_base_url: str | None = None
    """Any OpenAI-compatible server; name its model with --judge openai:MODEL."""
    judge_cmd: str | None = None
    """A program that reads the prompt on stdin and prints the verdict."""
    judge_env: Names = ()
    """Environment variables to pass to --judge-cmd (A,B)."""
    judge_timeout: Seconds = 60
    """Seconds for one judge call."""
    judge_jobs: Positive = 4
    """Judge calls to make side by side."""
    min_judge_agreement: Fraction | None = None
    """Measure the judge on labelled pairs first, and stop if it agrees with fewer than this share."""
    judge_pairs: Path | None = None
    """Your own labelled pairs for that; by default the bundled, model-labelled ones."""


# Those that reach the judge's model, for commands that ask it other questions.
JUDGE_MODEL_FIELDS = (
    "judge",
    "tier",
    "judge_base_url",
    "judge_cmd",
    "judge_env",
    "judge_timeout",
    "judge_jobs",
)


class AssessOptions(OptionGroup):
    """Assessor"""

    assess: bool = False
    """Have a model check the findings that identify no plant; by default the judge's."""
    assessor: str | None = None
    """The model for that, as NAME[:MODEL]. It implies --assess."""
    assessor_base_url: str | None = None
    """An OpenAI-compatible server for the assessor."""
    assessor_cmd: str | None = None
    """A program as the assessor: it reads the prompt on stdin and prints its verdict. It implies --assess."""
    assessor_env: Names = ()
    """Environment variables to pass to --assessor-cmd (A,B)."""

    @property
    def wants_assessor(self) -> bool:
        """`--no-assess` switches off one that a config file names."""
        is_named = self.assessor or self.assessor_cmd or self.assessor_base_url
        return self.assess or bool(is_named and "assess" not in self.model_fields_set)


class FilterOptions(OptionGroup):
    """Findings"""

    min_severity: Severity | None = None
    """Score only findings of at least this severity."""
    top: Positive | None = None
    """Score only this many findings a review: the most severe, then the most confident."""


class GateOptions(OptionGroup):
    """Gates"""

    min_recall: Fraction = 0.5
    """The share of plants that must be caught."""
    min_precision: Fraction | None = None
    """The share of findings that must be true; a review with no finding fails it."""
    min_category_recall: Floors = {}
    """CATEGORY=FLOOR, repeatable; * means every category that was planted."""
    min_category_precision: Floors = {}
    """CATEGORY=FLOOR, repeatable; * is also the overall floor unless one is given."""
    precision_basis: Basis = "strict"
    """Which precision the gates and compare use. strict counts every finding that identifies no plant as false."""
    confidence: Annotated[float, Field(ge=0.5, lt=1)] | None = None
    """Gate on the interval at this level, such as 0.95; exit 3 while it holds the floor."""

    @property
    def named_categories(self) -> list[str]:
        return sorted({*self.min_category_recall, *self.min_category_precision} - {"*"})


class StoreOptions(OptionGroup):
    """Storage"""

    store: Path | None = None
    """Where runs and cached verdicts are kept; by default in the git directory."""
    decisions: Path | None = None
    """The triage decisions; by default review-calibration-decisions.jsonl at the top of the repository."""
    record: str | None = None
    """The git remote, by name or address, that keeps the team's runs on a branch of their own."""


class Options(
    ReviewOptions,
    BotOptions,
    ReadingOptions,
    PlantOptions,
    SuiteOptions,
    BatchOptions,
    ProofOptions,
    CheckoutOptions,
    JudgeOptions,
    AssessOptions,
    FilterOptions,
    GateOptions,
    StoreOptions,
):
    """The options of a run. Each is its flag with underscores; `--copy` is `copy_paths`."""

    @property
    def many_reviews(self) -> bool:
        return bool(
            self.many_commits
            or self.source != DEFAULT_SOURCES
            or self.suite
            or self.baseline
            or self.shard
            or self.rounds * self.repeats > 1
        )


# Giving the first of these withdraws the others from a config file or a stored run: they make the same choice.
_REPLACES = {
    "review_cmd": ("label", "bot"),
    "bot": ("label", "review_cmd"),
    "judge": ("judge_cmd", "scorer"),
    "judge_base_url": ("judge_cmd",),
    "judge_cmd": ("judge", "judge_base_url", "scorer"),
    "planter": ("planter_cmd",),
    "planter_base_url": ("planter_cmd",),
    "planter_cmd": ("planter_effort",),
    "assessor": ("assessor_cmd",),
    "assessor_base_url": ("assessor_cmd",),
    "assessor_cmd": ("assessor", "assessor_base_url"),
    "reader": ("reader_cmd",),
    "reader_cmd": ("reader",),
    "source": ("suite", "plants_file"),
    "suite": ("commit", "commits", "last", "plants_file"),
    "commit": ("suite", "commits", "last"),
    "commits": ("suite", "commit", "last", "plants_file"),
    "last": ("suite", "commits", "plants_file"),
    "since": ("suite", "plants_file"),
    "plants_file": ("suite", "commits", "last", "rounds"),
}
_HAS_TIERS = ("anthropic", "openai", "gemini")


def overridden(base: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    withdrawn = {name for field, value in given.items() if value for name in _REPLACES.get(field, ())}
    if given.get("bot") and given["bot"] != base.get("bot", given["bot"]):
        withdrawn |= {"bot_login", "bot_trigger", "bot_preset"}
    for role in ("judge", "assessor", "planter"):
        if given.get(role) and not str(given[role]).startswith("openai"):
            withdrawn.add(f"{role}_base_url")
    kept = {name: value for name, value in base.items() if name not in withdrawn}
    provider = str(kept.get("judge")).partition(":")[0]
    # A tier chooses the model too, but not on a server that has its own.
    if given.get("tier") and provider in _HAS_TIERS and not {**kept, **given}.get("judge_base_url"):
        kept["judge"] = provider
    return {**kept, **given}


def flag_name(field: str) -> str:
    """The option's name as a flag or config key. `copy` is taken by pydantic, so its field is not."""
    return "copy" if field == "copy_paths" else field.replace("_", "-")
