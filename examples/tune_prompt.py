"""Picks the best of several prompts on the tuning part of a suite, and confirms it on the held-out part.

Usage: python tune_prompt.py TUNE.json HOLDOUT.json "REVIEW COMMAND WITH {prompt}" JUDGE CURRENT.md CANDIDATE.md...

`review-calibration split` makes the two parts. It exits 0 if a candidate is confirmed to be better.
"""

import shlex
import sys

import calibrate

tune, holdout, command, judge, current, *candidates = sys.argv[1:]
prompts = {"current": current} | {f"candidate {n}": path for n, path in enumerate(candidates, 1)}


def show(event):
    if event["event"] in ("run-started", "warning"):
        print(event, file=sys.stderr)


def measure(name, suite):
    review_cmd = command.replace("{prompt}", shlex.quote(prompts[name]))
    options = calibrate.Options(suite=suite, review_cmd=review_cmd, label=name, judge=judge)
    return calibrate.run(options, on_progress=show)


ranking = calibrate.rank([measure(name, tune) for name in prompts])
print(ranking.summary)
if ranking.recommended in (None, "current"):
    sys.exit("No candidate beats the current prompt.")

# The held-out part is used once, for the winner alone, or it would become a tuning part too.
comparison = calibrate.compare(measure("current", holdout), measure(ranking.recommended, holdout))
print(comparison.summary)
sys.exit(0 if comparison.improved else "The gain on the tuning part was not confirmed.")
