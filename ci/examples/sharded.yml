name: Calibrate the reviewer, in shards
on: pull_request

permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: YOUR-ORG/review-calibration@main
        with:
          suite: suite.json
          shard: ${{ matrix.shard }}/3
          review-cmd: review-calibration review --base {base} --model anthropic:claude-sonnet-5-6
          args: --judge openai:gpt-6-luna --min-recall 0.7 --jobs 4
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}

  gate:
    needs: shard
    if: ${{ !cancelled() }} # a lost shard must show as "could not measure"
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v7
      - uses: YOUR-ORG/review-calibration@main
        with:
          merge: true
