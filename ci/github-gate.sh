#!/usr/bin/env bash
# The gate step of the GitHub Action. It succeeds whatever the verdict, so that the report is still
# saved; the action's last step exits with the code.
set -euo pipefail

directory=$(mktemp -d "$RUNNER_TEMP/calibration.XXXXXX")
report="$directory/report.json"

if [ "$INPUT_MERGE" = true ]; then
  # Each artifact is downloaded into a folder of its own, unless it is the only one.
  shards="$RUNNER_TEMP/calibration-shards/$INPUT_NAME"
  if [ -f "$shards/report.json" ]; then
    arguments=(merge "$shards/report.json")
  else
    arguments=(merge "$shards"/*/report.json)
  fi
else
  arguments=(run ${INPUT_REVIEW_CMD:+"--review-cmd=$INPUT_REVIEW_CMD"} ${INPUT_SUITE:+"--suite=$INPUT_SUITE"} ${INPUT_SHARD:+"--shard=$INPUT_SHARD"})
fi
words=$(mktemp "$RUNNER_TEMP/words.XXXXXX")
python3 -I -c 'import os, shlex; print(*(w + "\0" for w in shlex.split(os.environ["INPUT_ARGS"])), sep="", end="")' > "$words"
while IFS= read -r -d '' word; do arguments+=("$word"); done < "$words"

code=0
review-calibration "${arguments[@]}" --json > "$report" || code=$?

review-calibration report "$report" --out "$directory/report.html"
review-calibration report "$report" --out "$directory/junit.xml"
review-calibration report "$report" --format markdown >> "$GITHUB_STEP_SUMMARY"
review-calibration report "$report" --format github

artifact="$INPUT_NAME${INPUT_SHARD:+-shard-${INPUT_SHARD%%/*}}"
{
  echo "exit-code=$code"
  echo "report=$report"
  echo "directory=$directory"
  echo "artifact=${artifact//[^A-Za-z0-9._ -]/-}"
} >> "$GITHUB_OUTPUT"
