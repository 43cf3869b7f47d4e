"""Every option, once. The flags, the config file and the Python API are all made from these.

A group's docstring is the title of its panel in the help.
"""

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, create_model

from calibrate.schema.finding import Severity
from calibrate.schema.gate import Basis
from calibrate.schema.hosted import ForgeName
from calibrate.settings.roles import JUDGE, ROLES, ModelSpec, Role, Tier
from calibrate.settings.values import (
    Floors,
    Fraction,
    Names,
    OptionGroup,
    Patterns,
    Positive,
    Seconds,
    comma_separated,
    inside_checkout,
    known_format,
    listed,
    repository_name,
    site_address,
    valid_label,
    valid_margin,
    valid_shard,
)
from mutants.plant import BugSeverity

DEFAULT_PLANTS = 8
DEFAULT_MAX_NOISE = 5.0
DEFAULT_SOURCES: tuple[Literal["operator"]] = ("operator",)


class PlantOptions(OptionGroup):
    """Choose the bugs"""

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
        BeforeValidator(comma_separated),
        Field(min_length=1),
    ] = DEFAULT_SOURCES
    """Where plants come from; history is the repository's own fixed bugs. Several may be given (a,b)."""
    rules: Path | None = None
    """Your team's rules, as a TOML file, for --source rules and `classify`."""
    view: Literal["pull-request", "snapshot"] = "pull-request"
    """Show each past bug in the pull request that wrote it, or many at once in whole files, which is cheaper."""
    healthy: Annotated[int, Field(ge=0)] | None = None
    """Real changes with no known bug to add to past bugs; by default one for every three reviews."""
    case_lines: Annotated[int, Field(ge=20)] = 1200
    """Most lines of source in one review of past bugs; a larger pull request is cut."""
    fresh: bool = False
    """Read and prove past bugs again, whatever the store remembers."""
    plants_file: Path | None = None
    """Authored plants, for any language."""
    categories: Names = ()
    """Plant only these categories (a,b)."""
    operators: Annotated[Names, AfterValidator(lambda names: tuple(n.replace("_", "-") for n in names))] = ()
    """Use only these operators (a,b)."""
    include: Patterns = ()
    """Plant only in files that match this .gitignore pattern, even in an unshipped folder that it names; repeatable."""
    exclude: Patterns = ()
    """Never plant in files that match this pattern; repeatable."""
    seed: int = 0
    """The same commit, options, version and seed give the same plants."""


class SuiteOptions(OptionGroup):
    """Choose the bugs"""

    last: Positive | None = None
    """Plant in each of the last N commits, merges aside."""
    commits: str | None = None
    """Plant in each commit of a range, A..B."""
    since: date | None = None
    """Take the past bugs that were fixed on this day or later (YYYY-MM-DD)."""
    rounds: Positive = 1
    """Plant sets, and so reviews, for each commit."""
    suite: Path | None = None
    """The bugs to show, from `init` or `plan --out`."""
    extend: Path | None = None
    """Keep the bugs of this suite, and add those of the commits made since."""

    @property
    def many_commits(self) -> bool:
        return bool(self.last or self.commits)


class BatchOptions(OptionGroup):
    """Run many reviews"""

    repeats: Positive = 1
    """Make each review this many times."""
    baseline: bool = False
    """Also review each commit unplanted, to tell steady noise from false alarms."""
    jobs: Positive = 1
    """Reviews to run side by side."""
    shard: Annotated[str, AfterValidator(valid_shard)] | None = None
    """K/N: make only the Kth of N parts of the reviews, for `merge` to join."""
    resume: str | None = None
    """Go on with a stored run (an id, or latest), reusing its finished reviews."""
    against: str | None = None
    """Compare with this run as the reviews come in, and stop once the verdict is sure. The exit code is compare's."""
    margin: Annotated[float, AfterValidator(valid_margin)] = 0.1
    """For no-worse, a comparison must rule out a drop in recall of this size. Any sure drop is regressed."""
    progress: Literal["text", "json"] = "text"
    """With json, stderr holds one event a line, for programs."""
    max_cost: Annotated[float, Field(gt=0)] | None = None
    """Stop before the reviews and our own model calls would cost more than this many dollars."""


class ProofOptions(OptionGroup):
    """Prove the bugs with your tests"""

    witness_cmd: str | None = None
    """The project's tests, used to prove plants."""
    witness_junit: Annotated[str, AfterValidator(inside_checkout)] | None = None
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
    """Prepare the checkout"""

    in_place: bool = False
    """Plant in your working tree, not in a blind checkout."""
    uncommitted: bool = False
    """Leave the change uncommitted in the blind checkout, for reviewers of the working tree."""
    copy_paths: Annotated[tuple[Path, ...], BeforeValidator(listed)] = ()
    """An ignored file or folder to bring into each checkout, or a tracked file to show as it is today; repeatable."""
    link: Annotated[tuple[Path, ...], BeforeValidator(listed)] = ()
    """An ignored folder of dependencies to link into each checkout, not copy; repeatable."""
    setup_cmd: str | None = None
    """Prepares each checkout, after planting."""
    hide_tests: bool = False
    """Leave test files out of the blind checkout."""


class ReviewOptions(OptionGroup):
    """Run your reviewer"""

    review_cmd: str | None = None
    """The reviewer, run with no shell. Placeholders: {base}, {head}, {diff}, {output}."""
    label: Annotated[str, AfterValidator(valid_label)] | None = None
    """Names the reviewer, and its latest run."""
    review_exit_codes: Annotated[tuple[int, ...], BeforeValidator(comma_separated), Field(min_length=1)] = (
        0,
        2,
    )
    """Exit codes that mean a finished review; any other is a crash."""
    review_timeout: Seconds = 900
    """Seconds for one review. A slow bot's preset has a longer default."""
    review_provider: str | None = None
    """The reviewer's model family, to warn when the judge shares it."""
    strict: bool = False
    """Exit 2 when reviewer and judge are one model family."""


class BotOptions(OptionGroup):
    """Run a hosted bot"""

    bot: str | None = None
    """In place of --review-cmd: the preset of a bot that reviews pull requests, or custom."""
    bot_login: str | None = None
    """The bot's user name, in place of the preset's."""
    bot_trigger: str | None = None
    """The comment that asks the bot for a review, in place of the preset's."""
    bot_preset: Path | None = None
    """A TOML file whose keys replace the preset's."""
    bot_files: Annotated[tuple[Path, ...], BeforeValidator(listed)] = ()
    """A file or folder to push as it is today, even a workflow; repeatable."""
    bot_poll: Seconds = 15
    """Seconds between two reads of a pull request."""
    forge: ForgeName | None = None
    """The kind of host; by default the preset's."""
    forge_url: Annotated[str, AfterValidator(site_address)] | None = None
    """The host's address; by default github.com or gitlab.com."""
    forge_pause: Annotated[float, Field(ge=0)] | None = None
    """Seconds between two writes to the host; by default 1 on GitHub, and otherwise 0."""
    sandbox: Annotated[str, AfterValidator(repository_name)] | None = None
    """OWNER/NAME of a private repository that serves nothing else. Your code is pushed there."""
    allow_public_sandbox: bool = False
    """Push your code, with bugs in it, to a sandbox that is not private."""


class ReadingOptions(OptionGroup):
    """Run your reviewer"""

    format: Annotated[str, AfterValidator(known_format)] | None = None
    """Read the reviewer's output as this format; by default it is detected. With linter, silence means clean."""
    unreadable: Literal["fail", "miss"] = "fail"
    """Output that shows no review is a failed review; miss scores it as no findings."""


if TYPE_CHECKING:
    RoleOptions = OptionGroup
else:
    RoleOptions = create_model(
        "RoleOptions",
        __base__=OptionGroup,
        __doc__="Give one role its own model",
        **{name: field for role in ROLES for name, field in role.fields().items()},
    )


class ModelOptions(RoleOptions):
    """Choose the models"""

    model: str | None = None
    """Judges, reads, assesses and plants: anthropic, openai, gemini, bedrock or vertex, as NAME[:MODEL]."""
    model_base_url: str | None = None
    """An OpenAI-compatible server; name its model with --model openai:MODEL."""
    tier: Tier = "cheap"
    """Picks the judge's and the reader's model when only a provider is named."""
    judge_jobs: Positive = 4
    """Model calls to make side by side."""

    def spec(self, role: Role) -> ModelSpec:
        """What the role's own options say."""
        values = {field: getattr(self, role.option(field)) for field in ModelSpec.model_fields}
        return ModelSpec(**values | ({"name": None} if self.keyword(role) else {}))

    @property
    def names_a_judge(self) -> bool:
        return any(getattr(self, name) for name in NAMES_A_JUDGE)

    def keyword(self, role: Role) -> str | None:
        """The role's option, where that names no model."""
        return value if (value := getattr(self, role.name)) in role.keywords else None


NAMES_A_JUDGE = {"model", "model_base_url", *JUDGE.naming_options}


def model_options(*roles: Role) -> list[str]:
    """The options of a command that uses these roles."""
    shared = [name for name in ModelOptions.model_fields if name not in RoleOptions.model_fields]
    return [*shared, *(name for role in roles for name in role.options)]


class JudgeOptions(OptionGroup):
    """Judge the findings"""

    scorer: Literal["judge", "string"] = "judge"
    """string scores by location alone: it needs no key, and any remark near a plant counts."""
    assess: bool = False
    """Check every finding that identifies no known bug. By default a model checks a sample; --no-assess checks none."""
    min_judge_agreement: Fraction | None = None
    """Measure the judge on labelled pairs first, and stop if it agrees with fewer than this share."""
    judge_pairs: Path | None = None
    """Your own labelled pairs for that; by default the bundled, model-labelled ones."""


class FilterOptions(OptionGroup):
    """Judge the findings"""

    min_severity: Severity | None = None
    """Score only findings of at least this severity."""
    top: Positive | None = None
    """Score only this many findings a review: the most severe, then the most confident."""


class GateOptions(OptionGroup):
    """Set the gate"""

    min_recall: Fraction = 0.5
    """The share of bugs to catch."""
    max_noise: Annotated[float, Field(ge=0, allow_inf_nan=False)] = DEFAULT_MAX_NOISE
    """Most findings a review that are wrong, not worth a comment, or repeats."""
    min_bug_severity: BugSeverity = "medium"
    """A lesser bug is optional: no miss when skipped, and no noise when found."""
    min_precision: Fraction | None = None
    """The share of findings that must be true; a review with no finding fails it."""
    min_category_recall: Floors = Field(default={})
    """CATEGORY=FLOOR, repeatable; * means every category that was planted."""
    min_category_precision: Floors = Field(default={})
    """CATEGORY=FLOOR, repeatable; * is also the overall floor unless one is given."""
    precision_basis: Basis | None = None
    """Fixes the precision that gates and compare use. By default it is the checked one, where that was measured."""
    confidence: Annotated[float, Field(ge=0.5, lt=1)] | None = None
    """Gate on the interval at this level, such as 0.95; exit 3 while it holds the floor."""

    @property
    def named_categories(self) -> list[str]:
        return sorted({*self.min_category_recall, *self.min_category_precision} - {"*"})


class StoreOptions(OptionGroup):
    """Keep and share runs"""

    store: Path | None = None
    """Where runs and cached verdicts are kept; by default in the git directory."""
    repos: Path | None = None
    """Holds a public benchmark's clones as OWNER/NAME, bare or not; missing ones are fetched."""
    decisions: Path | None = None
    """The triage decisions; by default review-calibration-decisions.jsonl at the top of the repository."""
    record: str | None = None
    """The git remote, by name or address, that keeps the team's runs on a branch of their own."""


# In the order of the help.
class Options(
    ReviewOptions,
    ReadingOptions,
    PlantOptions,
    SuiteOptions,
    GateOptions,
    FilterOptions,
    JudgeOptions,
    BatchOptions,
    ProofOptions,
    CheckoutOptions,
    BotOptions,
    StoreOptions,
    ModelOptions,
):
    """The options of a run. Each is its flag with underscores; `--copy` is `copy_paths`."""

    if TYPE_CHECKING:  # Type checkers cannot see the roles' options.

        def __init__(self, **options: Any) -> None: ...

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


def flag_name(field: str) -> str:
    """The option's name as a flag or config key. `copy` is taken by pydantic, so its field is not."""
    return "copy" if field == "copy_paths" else field.replace("_", "-")
