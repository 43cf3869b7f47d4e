include:
  - project: YOUR-GROUP/review-calibration
    file: ci/gitlab.yml

workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"

variables:
  CALIBRATION_SOURCE: git+https://gitlab.example.com/YOUR-GROUP/review-calibration.git
  CALIBRATION_SUITE: suite.json
  CALIBRATION_REVIEW_CMD: review-calibration review --base {base} --model anthropic:claude-sonnet-5-6

reviews:
  extends: .review-calibration-reviews
  parallel: 3

gate:
  extends: .review-calibration-gate
  needs: [reviews]
