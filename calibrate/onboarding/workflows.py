"""The workflow that `init` writes. Commands stay in the config file, so no text of the user's reaches a shell."""

import json
import os
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Literal

from pathspec import GitIgnoreSpec

from calibrate.checkout.today import tracked_among
from calibrate.git.repository import Repository
from calibrate.models.identity import names_in
from calibrate.models.providers import COMPATIBLE_KEY_VARIABLE, PROVIDERS
from calibrate.onboarding.config_text import CONFIG_FILE, SUITE_FILE
from calibrate.onboarding.models import KNOWN_REVIEWERS, KnownReviewer
from calibrate.onboarding.own_source import own_source
from calibrate.pipeline.preflight import reviewer_family
from calibrate.reviewers.bot.preset import preset_for
from calibrate.settings.config import COMMAND_FIELDS, find_config
from calibrate.settings.options import Options
from calibrate.settings.roles import ROLES, ModelSpec
from calibrate.store.decisions import decisions_path
from calibrate.system.commands import FORGE_TOKEN, is_interpreter

Host = Literal["github", "gitlab"]

_PATHS = {"github": ".github/workflows/review-calibration.yml", "gitlab": ".gitlab/review-calibration.yml"}


@dataclass(frozen=True)
class Workflow:
    path: str
    text: str
    notes: tuple[str, ...]


def workflow_for(host: Host, options: Options, repo: Repository) -> Workflow:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    programs = _programs(options.review_cmd or "")
    known = _known(programs)
    path, source, keys = _PATHS[host], own_source(), _key_variables(options, known)
    copied = [] if options.bot else tracked_among(repo, options.copy_paths)
    watched = [*_settings(options, repo), *map(_pattern, copied), *_bot_settings(options, repo), path]
    # The usual braces are GitHub's own.
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        variable_start_string="<<",
        variable_end_string=">>",
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["quoted"] = lambda text: json.dumps(text, ensure_ascii=False)
    text = templates.get_template(f"{host}.yml.jinja").render(
        source=source,
        keys=keys,
        watched=list(dict.fromkeys(watched)),
        branch=_pattern(_default_branch(repo)),
        packages=[each.npm_package for each in known if each.npm_package],
        sign_ins=[each.sign_in for each in known if each.sign_in],
    )
    notes = list(_notes(host, source, keys, programs, known))
    if missing := [name for name in instruction_files(options, repo) if name not in copied]:
        notes.append(
            f"The reviewer sees old commits' versions of {', '.join(missing)}, so an edit there is not measured and "
            f"starts no run. Add each to `copy` in the config, and to the paths in {path}."
        )
    elif any(each.instructions for each in known):
        notes.append(
            "An edit of an instruction file is measured if `copy` in the config names the file. When you add one, "
            f"list it there and in the paths in {path}."
        )
    return Workflow(path, text, tuple(notes))


def instruction_files(options: Options, repo: Repository) -> list[str]:
    """For `copy` in the config: the tracked files that it names already, and those that the reviewer finds itself."""
    if options.bot:
        return []
    known = _known(_programs(options.review_cmd or ""))
    spec = GitIgnoreSpec.from_lines(f"/{pattern}" for each in known for pattern in each.instructions)
    found = [repo.root / name for name in spec.match_files(repo.git.names("ls-files", "-z"))]
    # TOML cannot hold a name that is not UTF-8.
    return list(filter(str.isprintable, tracked_among(repo, [*options.copy_paths, *found])))


def _known(programs: Sequence[str]) -> list[KnownReviewer]:
    return [each for each in KNOWN_REVIEWERS if each.program in map(os.path.basename, programs)]


def _notes(
    host: Host,
    source: str | None,
    keys: Sequence[str],
    programs: Sequence[str],
    known: Sequence[KnownReviewer],
) -> Iterator[str]:
    path, kind = _PATHS[host], "repository secret" if host == "github" else "masked CI variable"
    if host == "gitlab":
        yield (
            f"Add `include: [{{local: {path}}}]` to .gitlab-ci.yml, and make a weekly pipeline schedule with "
            "review-calibration in its description."
        )
    if not source:
        yield (
            "This copy of the tool has no address that CI could install it from. The job fails until you set the "
            f"{kind} CALIBRATION_SOURCE, as in git+https://HOST/PATH.git@COMMIT."
        )
    if keys:
        yield f"Set {' and '.join(keys)} as {f'a {kind}' if len(keys) == 1 else f'{kind}s'}."
    if programs and programs[0] != "review-calibration":
        if not any(each.npm_package for each in known):
            yield f"{path} does not install your reviewer. Add what it needs, and its key, to the review job."
        elif not any(each.provider or each.key_variable for each in known):
            yield f"Give the review job in {path} the key of your reviewer's model."


def _programs(command: str) -> list[str]:
    """What a command starts, also through `env` and `sh -c`."""
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    try:
        tokens = list(lexer)
    except ValueError:  # The run says what is wrong with it.
        return []
    found = []
    for is_operator, group in groupby(tokens, lambda token: token in ("|", "||", "&&", ";", "(")):
        words = [word for word in group if not re.fullmatch(r"env|exec|\w+=.*", word, re.DOTALL)]
        if words and not is_operator:
            is_shell = is_interpreter(words[0]) and words[0].endswith("sh") and "-c" in words[:-1]
            found += _programs(words[words.index("-c") + 1]) if is_shell else words[:1]
    return found


def _settings(options: Options, repo: Repository) -> Iterator[str]:
    """Patterns for the files of the repository that decide what a run measures."""
    files = [
        find_config(repo.root)[0] or CONFIG_FILE,
        options.suite or SUITE_FILE,
        decisions_path(repo, options.decisions),
        options.judge_pairs,
        options.bot_preset,
        *options.bot_files,
    ]
    for command in filter(None, (getattr(options, name) for name in COMMAND_FIELDS)):
        try:
            names = list(names_in(shlex.split(command)))
        except ValueError:
            continue
        files += [name for name in names if os.path.isfile(repo.root / name) and not is_interpreter(name)]
    for file in map(Path, filter(None, files)):
        # An edit through a link shows in git as one of its target.
        for name in filter(None, map(repo.relative, (file, (repo.root / file).resolve()))):
            yield _pattern(name) + ("/**/*" if (repo.root / name).is_dir() else "")


def _bot_settings(options: Options, repo: Repository) -> Iterator[str]:
    """A preset writes them as .gitignore does."""
    for rule in preset_for(options, repo.cwd).config if options.bot else ():
        anywhere = "" if "/" in rule.rstrip("/") else "**/"
        name = "*".join(map(_pattern, rule.strip("/").split("*")))
        yield anywhere + name + ("/**/*" if rule.endswith("/") else "")


def _pattern(name: str) -> str:
    """Matches the name on both hosts. They escape differently and expand `$`, so a wildcard stands for such signs."""
    plain = "".join(char if char.isprintable() else "*" for char in name)
    return re.sub(r"(?:[*?+!$\\\[\]{}]|^ | $)+", "*", plain)


def _default_branch(repo: Repository) -> str:
    """The workflow may well be written on a branch of its own, so the current one comes last."""

    def target(ref: str) -> str:
        return os.fsdecode(repo.git.attempt("symbolic-ref", "-q", ref).out).strip()

    if remote := target("refs/remotes/origin/HEAD"):
        return remote.removeprefix("refs/remotes/origin/")
    usual = (name for name in ("main", "master") if repo.resolve(f"refs/heads/{name}"))
    return next(usual, target("HEAD").removeprefix("refs/heads/") or "main")


def _key_variables(options: Options, known: Sequence[KnownReviewer]) -> list[str]:
    specs = [ModelSpec(name=options.model, base_url=options.model_base_url), *map(options.spec, ROLES)]
    hosted = (spec.name.partition(":")[0] for spec in specs if spec.name and not spec.base_url)
    of_reviewer = [each.provider for each in known] or [None if options.bot else reviewer_family(options)]
    keys = [
        PROVIDERS[name].key_variables[0] for name in (*hosted, *of_reviewer) if name and name in PROVIDERS
    ]
    keys += [each.key_variable for each in known if each.key_variable]
    keys += [COMPATIBLE_KEY_VARIABLE] if any(spec.base_url for spec in specs) else []
    keys += [FORGE_TOKEN] if options.bot else []
    keys += [name for spec in specs for name in spec.env if re.fullmatch(r"[A-Z_]+_(KEY|TOKEN)", name)]
    return list(dict.fromkeys(keys))
