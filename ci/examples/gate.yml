name: Calibrate the reviewer
on: pull_request

permissions:
  contents: read
  pull-requests: write

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # the suite names old commits
          persist-credentials: false
      - uses: YOUR-ORG/review-calibration@main
        with:
          suite: suite.json
          review-cmd: review-calibration review --base {base} --model anthropic:claude-sonnet-5-6
          args: --judge openai:gpt-6-luna --min-recall 0.7 --jobs 4
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
