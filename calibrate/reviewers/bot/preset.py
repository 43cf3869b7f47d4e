"""How to call a bot, and the signs by which it shows its progress."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, get_args

from pathspec import GitIgnoreSpec
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from calibrate.errors import CalibrationError
from calibrate.schema.documents import parse_toml, problem_list, problems_of, read_text
from calibrate.schema.hosted import ForgeName, PostKind
from calibrate.settings.options import BotOptions

_KINDS = (*get_args(PostKind), "any")


def _sign(text: str) -> str:
    if text.partition(":")[0] not in _KINDS:
        raise ValueError(f"write KIND or KIND:PHRASE, with one of {', '.join(_KINDS)}")
    return text


def _pattern(text: str) -> str:
    GitIgnoreSpec.from_lines([text])
    return text


Signs = tuple[Annotated[str, AfterValidator(_sign)], ...]
Phrases = tuple[Annotated[str, Field(min_length=1)], ...]
Patterns = tuple[Annotated[str, AfterValidator(_pattern)], ...]


class Preset(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    forge: ForgeName | None = None
    logins: tuple[str, ...] = ()
    trigger: str = ""
    request: str = ""
    check: str = ""
    timeout: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None
    done: Signs = ()
    working: Signs = ()
    clean: Signs = ()
    skipped: Signs = ()
    failed: Signs = ()
    reduced: Signs = ()
    quota: Signs = ()
    wait: Phrases = ()
    asides: Phrases = ()
    unreviewed: Phrases = ()
    ignores: Patterns = ()
    config: Patterns = ()

    @property
    def kinds(self) -> set[PostKind]:
        """Those beyond reviews and comments that its signs need, each of which costs a request."""
        signs = (
            *self.done,
            *self.working,
            *self.clean,
            *self.skipped,
            *self.failed,
            *self.reduced,
            *self.quota,
        )
        wanted: dict[PostKind, object] = {
            "check": self.check,
            "reaction": any(sign.startswith("reaction") for sign in signs),
        }
        return {kind for kind, is_wanted in wanted.items() if is_wanted}


def presets() -> dict[str, dict[str, Any]]:
    return tomllib.loads(Path(__file__).with_name("presets.toml").read_text(encoding="utf-8"))


def preset_for(options: BotOptions, cwd: Path) -> Preset:
    known = presets()
    if options.bot not in known:
        raise CalibrationError("usage", f"There is no bot `{options.bot}`. Choose one of {', '.join(known)}.")
    fields = known[options.bot]
    if path := options.bot_preset:
        fields |= parse_toml(read_text(cwd / path, "bot preset", 1), path)
    flags = {
        "forge": options.forge,
        "logins": options.bot_login and [options.bot_login],
        "trigger": options.bot_trigger,
    }
    try:
        preset = Preset.model_validate(fields | {name: v for name, v in flags.items() if v is not None})
    except ValidationError as error:
        raise problem_list(
            f"{path or '--bot-login'} is not a valid bot preset:", problems_of(error)
        ) from None
    if not preset.logins:
        raise CalibrationError(
            "usage", f"--bot {options.bot} needs --bot-login, the user name that it writes under."
        )
    return preset
