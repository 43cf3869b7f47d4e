"""Every option, once. The flags, the config file and the Python API are all made from these."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pathspec import GitIgnoreSpec
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from calibrate.findings import FORMATS
from calibrate.findings.model import Severity

DEFAULT_PLANTS = 8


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
    """Most plants in one review: 8 by default, or the whole of a plants file."""
    scope: Literal["diff", "file"] = "diff"
    """Plant in the lines that the commit changed, or anywhere in its files."""
    min_plants: Positive = 1
    """Fewer plants than this is exit 1."""
    allow_empty: bool = False
    """Exit 0, with no verdict, when there is nothing to plant."""
    files: Names = ()
    """Files to plant in, whole, when the commit has no eligible file (a,b)."""
    plants_file: Path | None = None
    """Authored plants, for any language."""
    categories: Names = ()
    """Plant only these categories (a,b)."""
    operators: Names = ()
    """Use only these operators (a,b)."""
    include: Patterns = ()
    """Plant only in files that match this pattern, written as in .gitignore; repeatable."""
    exclude: Patterns = ()
    """Never plant in files that match this pattern; repeatable."""
    seed: int = 0
    """The same commit, options, version and seed give the same plants."""


class ProofOptions(OptionGroup):
    """Proof"""

    witness_cmd: str | None = None
    """The project's tests, used to prove plants."""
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
    setup_cmd: str | None = None
    """Prepares each checkout, after planting."""
    hide_tests: bool = False
    """Leave test files out of the blind checkout."""


class ReviewOptions(OptionGroup):
    """Reviewer"""

    review_cmd: str | None = None
    """The reviewer, run with no shell. Placeholders: {base}, {head}, {diff}, {output}."""
    review_exit_codes: Annotated[tuple[int, ...], BeforeValidator(_comma_separated), Field(min_length=1)] = (
        0,
        2,
    )
    """Exit codes that mean a finished review; any other is a crash."""
    review_timeout: Seconds = 900
    """Seconds for one review."""
    format: Annotated[str, AfterValidator(_known_format)] | None = None
    """Read the reviewer's output as this format; by default it is detected."""
    review_provider: str | None = None
    """The reviewer's model family, to warn when the judge shares it."""
    strict: bool = False
    """Exit 2 when reviewer and judge are one model family."""


class JudgeOptions(OptionGroup):
    """Judge"""

    scorer: Literal["judge", "string"] = "judge"
    """string scores by location alone: it needs no key, and any remark near a plant counts."""
    judge: str | None = None
    """anthropic, openai or gemini, each with an optional :MODEL, or offline. By default the first key found."""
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

    @property
    def named_categories(self) -> list[str]:
        return sorted({*self.min_category_recall, *self.min_category_precision} - {"*"})


class StoreOptions(OptionGroup):
    """Storage"""

    store: Path | None = None
    """Where runs and cached verdicts are kept; by default in the git directory."""


class Options(
    ReviewOptions,
    PlantOptions,
    ProofOptions,
    CheckoutOptions,
    JudgeOptions,
    FilterOptions,
    GateOptions,
    StoreOptions,
):
    """The options of a run. Each is its flag with underscores; `--copy` is `copy_paths`."""


def flag_name(field: str) -> str:
    """The option's name as a flag or config key. `copy` is taken by pydantic, so its field is not."""
    return "copy" if field == "copy_paths" else field.replace("_", "-")
