#!/usr/bin/env bash
# The record step of the GitHub Action. It runs after the reviewer has ended.
set -euo pipefail

if [ -n "$RECORD_TOKEN" ]; then
  # The empty value drops a header that actions/checkout left, since a host refuses two.
  key="http.$GITHUB_SERVER_URL/.extraheader"
  basic=$(printf 'x-access-token:%s' "$RECORD_TOKEN" | base64 | tr -d '\n')
  first=${GIT_CONFIG_COUNT:-0}
  second=$((first + 1))
  export "GIT_CONFIG_KEY_$first=$key" "GIT_CONFIG_VALUE_$first=" GIT_CONFIG_COUNT=$((second + 1))
  export "GIT_CONFIG_KEY_$second=$key" "GIT_CONFIG_VALUE_$second=Authorization: Basic $basic"
fi
review-calibration runs push "$REPORT" "--record=$INPUT_RECORD"
