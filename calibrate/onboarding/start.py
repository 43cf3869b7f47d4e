"""Guesses, checks and plans first, and writes last, so that a failure leaves nothing behind."""

import os
import shlex
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from calibrate.checkout.prepare import Preparation
from calibrate.errors import CalibrationError
from calibrate.git.repository import Repository
from calibrate.judging.setup import configure_judge
from calibrate.models.resolve import Models
from calibrate.onboarding import models
from calibrate.onboarding.config_text import CONFIG_FILE, RUNNING, SUITE_FILE, config_text, require_writable
from calibrate.onboarding.first_suite import FirstSuite
from calibrate.onboarding.survey import guess_tests, languages_in
from calibrate.onboarding.workflows import Host, instruction_files, workflow_for
from calibrate.pipeline.context import Context
from calibrate.pipeline.preflight import reviewer_family
from calibrate.pipeline.run import Run
from calibrate.reviewers import reviewer_for
from calibrate.reviewers.adapter import ReviewerSetup
from calibrate.schema.forecast import Forecast
from calibrate.schema.loader import load_versioned
from calibrate.schema.naming import address_name, command_name, is_abridged
from calibrate.schema.onboarded import FileKind, Onboarded, SetUpFile, SuiteMix
from calibrate.schema.suite import Suite
from calibrate.settings.config import find_config, load_options
from calibrate.settings.options import Options, flag_name
from calibrate.settings.roles import JUDGE
from calibrate.store.runs import Store
from calibrate.system.atomic import create_all, save
from calibrate.system.listener import Listener

RUN = "review-calibration run"
Choose = Callable[[Sequence[str]], str]
"""Picks one of several reviewers' names."""


class Onboarding:
    def __init__(
        self, cwd: Path, listener: Listener, choose: Choose | None, as_text: Callable[[Suite], str]
    ) -> None:
        self._repo = Repository.find(cwd)
        if self._repo.cwd != self._repo.root:
            raise CalibrationError(
                "usage",
                f"`init` sets up a whole repository, so run it in {self._repo.root}. "
                "To plant in one folder only, add --include FOLDER/.",
            )
        self._root, self._listener, self._choose, self._as_text = self._repo.root, listener, choose, as_text
        self._languages, self._reviewers = languages_in(self._repo), models.installed_reviewers()
        self._lacks = [
            f'{each.name} needs the `{each.missing_extra}` extra, as in `pip install ".[{each.missing_extra}]"` '
            "in the tool's clone. Until then nothing is planted in it."
            for each in self._languages
            if each.missing_extra
        ]
        if (self._repo.common_dir / "shallow").exists():
            self._lacks.append(
                "This clone is shallow, and a suite needs history: run `git fetch --unshallow`."
            )
        self._notes = list(self._lacks)
        self._files: list[SetUpFile] = []
        self._new: dict[Path, str] = {}
        self._mix: SuiteMix | None = None
        self._forecast: Forecast | None = None

    def set_up(self, flags: Mapping[str, Any], host: Host | None) -> Onboarded:
        config = self._config()
        options, command = self._as_it_is(config, flags) if config else (self._anew(flags), RUN)
        copied = [] if config else instruction_files(options, self._repo)
        if host:
            as_run = options.model_copy(update={"copy_paths": (*options.copy_paths, *map(Path, copied))})
            workflow = workflow_for(host, as_run, self._repo)
            if self._add("workflow", workflow.path, workflow.text):
                self._notes += workflow.notes
        # Last, since it is what tells a later `init` that all is done.
        if not config and (
            self._config() or not self._add("config", CONFIG_FILE, config_text(options, copied))
        ):
            raise _changed("The config")
        try:
            create_all(self._new)
        except FileExistsError as error:
            raise _changed(error.filename2 or error.filename) from None
        own = options.spec(JUDGE)
        judge = own.name or options.keyword(JUDGE) or own.base_url or options.model or options.model_base_url

        def shown(name: str) -> str | None:
            """Our own guess holds no secret, and the user should see it whole."""
            line: str | None = getattr(options, name)
            return command_name(line) if line and (config or name in flags) else line

        return Onboarded(
            languages=tuple(self._languages),
            reviewers=tuple(each.program for each in self._reviewers),
            review_cmd=shown("review_cmd"),
            judge=shown(JUDGE.option("cmd")) or (judge and address_name(judge)),
            witness_cmd=shown("witness_cmd"),
            files=tuple(self._files),
            suite=self._mix,
            forecast=self._forecast,
            notes=tuple(self._notes),
            next=command,
        )

    def _config(self) -> Path | None:
        own = self._root / CONFIG_FILE
        if os.path.lexists(own) and not own.is_file():
            raise CalibrationError(
                "bad-input",
                f"{own} is a folder or a link that leads to no file. Fix or remove it, and try again.",
            )
        return find_config(self._root)[0]

    def _add(self, kind: FileKind, name: str, text: str) -> bool:
        """Whether the file will be written, as it is not there."""
        is_new = not os.path.lexists(self._root / name)
        self._files.append(SetUpFile(kind=kind, path=name, written=is_new))
        if is_new:
            self._new[self._root / name] = text
        return is_new

    def _as_it_is(self, config: Path, flags: Mapping[str, Any]) -> tuple[Options, str]:
        options = load_options({}, self._root)
        self._files.append(SetUpFile(kind="config", path=config.name, written=False))
        if flags:
            unused = ", ".join(f"--{flag_name(name)}" for name in flags)
            self._notes.append(
                f"{unused} had no effect. Edit {config.name}, or remove the set-up and start again."
            )
        command = RUN
        if not options.review_cmd and not options.bot:
            self._notes.append(f"{config.name} names no reviewer. Add `review-cmd` to it.")
            reviewer = flags.get("review_cmd") or (
                self._reviewers[0].command if self._reviewers else "REVIEWER"
            )
            is_private = "review_cmd" in flags and is_abridged(command_name(reviewer))
            command += f" --review-cmd {'REVIEWER' if is_private else shlex.quote(reviewer)}"
        if not options.suite:
            self._notes.append(
                f"{config.name} names no `suite`, so each run plans anew. `plan --out` freezes one."
            )
            return options, command
        name = self._repo.relative(options.suite) or str(options.suite)
        if not options.suite.exists():
            self._notes.append(f"{config.name} names the suite {name}, which is missing.")
            source = ["--last", "50"] if options.keyword(JUDGE) else ["--source", "history"]
            return options, shlex.join(["review-calibration", "plan", *source, "--out", name])
        self._files.append(SetUpFile(kind="suite", path=name, written=False))
        try:
            if options.review_cmd:
                self._rehearse(options)
        except CalibrationError as error:
            self._notes.append(f"A run would stop: {error.message}")
        return options, command

    def _anew(self, flags: Mapping[str, Any]) -> Options:
        given = load_options(flags, None)
        options = load_options({**self._guess_models(given), **self._guess_tests(given), **flags}, None)
        # Whatever would stop the run is found before the minute that planning takes.
        require_writable(options)
        reviewer_for(
            ReviewerSetup(self._repo, options, Store.of(self._repo, None), self._listener)
        ).check_ready()
        configure_judge(options, Models(options, self._root, None))
        Preparation.of(self._repo, options, Context.open(self._repo.cwd, options, Listener()).mirror)
        if was_there := os.path.lexists(self._root / SUITE_FILE):
            suite = load_versioned(Suite, self._root / SUITE_FILE, "suite")
            self._notes.append(
                f"{SUITE_FILE} was there, so nothing was planned. Remove it to have a new one."
            )
        else:
            suite, options = self._plan(options, given)
        text = self._as_text(suite)
        if self._add("suite", SUITE_FILE, text) == was_there:
            raise _changed(SUITE_FILE)
        with tempfile.TemporaryDirectory() as folder:
            save(draft := Path(folder, SUITE_FILE), text)
            self._rehearse(load_options({**options.model_dump(include={*RUNNING}), "suite": draft}, None))
        return options

    def _plan(self, options: Options, given: Options) -> tuple[Suite, Options]:
        planner = FirstSuite(
            Context.open(self._root, options, self._listener),
            tests_are_guessed=not given.witness_cmd,
            may_label=given.names_a_judge,
        )
        try:
            suite = planner.make(model_judges=not options.keyword(JUDGE))
        except CalibrationError as error:
            raise CalibrationError(error.code, "\n".join([*self._lacks, error.message])) from None
        self._notes += planner.notes
        return suite, options.model_copy(update={"witness_cmd": planner.witness_cmd})

    def _guess_models(self, given: Options) -> dict[str, Any]:
        keyed, guesses, family = models.providers_with_keys(), {}, reviewer_family(given)
        if given.review_cmd is None:
            reviewer = self._guess_reviewer(keyed)
            guesses["review_cmd"], family = reviewer.command, reviewer.provider
            if reviewer in self._reviewers:
                self._notes.append(reviewer.caution)
        if not given.names_a_judge:
            guesses["judge"] = models.judge_among(keyed, family)
            # Where the command names its model, the run itself says this.
            if keyed == [family] and self._reviewers and given.review_cmd is None:
                self._notes.append(
                    "The judge is of the reviewer's model family, and models favour their own. "
                    "Another provider's would be fairer."
                )
        if given.keyword(JUDGE) or guesses.get("judge") == "offline":
            self._notes.append(
                "With no model to judge, this is a smoke test. The offline judge accepts only a finding that quotes "
                "the fix, so recall is a range, and a good reviewer may be inconclusive. For a true measure, set "
                "ANTHROPIC_API_KEY, OPENAI_API_KEY or GEMINI_API_KEY (or have a --judge-cmd), remove "
                f"{CONFIG_FILE} and {SUITE_FILE}, and start again."
            )
        return guesses

    def _guess_reviewer(self, keyed: Sequence[str]) -> models.KnownReviewer:
        found = {each.program: each for each in self._reviewers}
        if len(found) > 1 and self._choose:
            return found[self._choose(list(found))]
        if len(found) > 1:
            self._notes.append(
                f"Of the reviewers on PATH ({', '.join(found)}), the first was taken. `review-cmd` changes that."
            )
        if found:
            return self._reviewers[0]
        if keyed:
            self._notes.append(
                "No known reviewer is on PATH, so the built-in one stands in. Put yours in `review-cmd`."
            )
            return models.built_in_reviewer(keyed[0])
        known = ", ".join(each.program for each in models.KNOWN_REVIEWERS)
        raise CalibrationError(
            "usage",
            f"No known reviewer is on PATH ({known}). Name yours "
            "with --review-cmd, or set a provider's key to try the built-in one. To see a run first: "
            "review-calibration demo",
        )

    def _guess_tests(self, given: Options) -> dict[str, Any]:
        if given.witness_cmd:
            return {}
        if tests := guess_tests(self._repo, self._languages):
            return {"witness_cmd": tests.command, "copy_paths": tests.copy_paths, "link": tests.link}
        self._notes.append(
            "No installed test runner was found, so no test proves the bugs. --witness-cmd names your tests."
        )
        return {}

    def _rehearse(self, options: Options) -> None:
        listener = Listener()
        run = Run.prepare(options, self._root, listener)
        self._forecast, plants = run.forecast(), run.plan.suite.plants
        past = sum(plant.in_commit for plant in plants)
        witnessed = sum(plant.proof == "witnessed" for plant in plants)
        self._mix = SuiteMix(past_bugs=past, other_plants=len(plants) - past, witnessed=witnessed)
        self._notes += listener.warnings


def _changed(what: str) -> CalibrationError:
    return CalibrationError(
        "bad-input", f"{what} changed meanwhile, so nothing was written. Run `init` again."
    )
