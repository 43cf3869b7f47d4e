"""The `review` command."""

from pathlib import Path
from typing import Annotated

import typer

from calibrate.cli.console import new_listener, say, show_json
from calibrate.cli.flags import one_file
from calibrate.errors import CalibrationError, Exit
from calibrate.git.repository import Repository
from calibrate.models import providers
from calibrate.models.resolve import api_model
from calibrate.reviewers.builtin import review as reviewer
from calibrate.reviewers.builtin.handover import Handover
from calibrate.reviewers.builtin.regions import split
from calibrate.schema.documents import read_text
from calibrate.settings.roles import Effort, ModelSpec


def review(
    base: Annotated[str, typer.Option(metavar="REF", help="Review what has changed since this.")],
    model: Annotated[
        str,
        typer.Option(
            metavar="NAME[:MODEL]", help="anthropic, openai, gemini, bedrock or vertex, and a model."
        ),
    ],
    prompt: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Your own review instructions.")
    ] = None,
    base_url: Annotated[
        str | None,
        typer.Option("--model-base-url", "--base-url", metavar="URL", help="An OpenAI-compatible server."),
    ] = None,
    region_size: Annotated[int, typer.Option(min=1000, help="Most characters of diff in one call.")] = 60_000,
    max_tokens: Annotated[
        int | None,
        typer.Option(min=1, help="Most output tokens for one call, thinking included. Default: 16000."),
    ] = None,
    effort: Annotated[
        Effort | None, typer.Option(help="Reasoning effort; by default the model's own.")
    ] = None,
    jobs: Annotated[int, typer.Option(min=1, help="Calls to make side by side.")] = 4,
    timeout: Annotated[int, typer.Option(min=1, help="Seconds for one call.")] = 280,
    as_json: Annotated[bool, typer.Option("--json", hidden=True)] = True,
) -> int:
    """A built-in model reviewer, to use as --review-cmd. Prints JSON findings."""
    spec = ModelSpec(name=model, base_url=base_url, effort=effort, timeout=timeout, max_tokens=max_tokens)
    handover = Handover.received()
    answers, pace = (handover.answers, handover.pace) if handover else (None, None)
    try:
        reviewing = api_model(spec, "mid", answers, new_listener(), pace)
    except providers.NoProvider as error:
        raise CalibrationError("usage", f"--model: {error}") from None
    instructions = (
        read_text(Path(one_file("prompt", prompt)), "prompt", 1) if prompt else reviewer.DEFAULT_PROMPT
    )
    regions = split(reviewer.patches_since(Repository.find(Path.cwd()), base), region_size)
    if not regions:
        say(f"warning: no text has changed since {base}, so nothing was reviewed.")
    document = reviewer.review(regions, reviewing, instructions, jobs)
    show_json(document)
    if "error" in document:
        say(f"error: {document['error']['message']}")
    return Exit.COULD_NOT_MEASURE if "error" in document else Exit.PASS
