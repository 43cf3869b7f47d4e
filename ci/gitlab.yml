# Hidden jobs to extend; ci/examples/gitlab-ci.yml shows how. Variables:
#   CALIBRATION_SOURCE      what pip installs this tool from
#   CALIBRATION_REVIEW_CMD  the reviewer under test, which must not post comments
#   CALIBRATION_SUITE       the frozen suite
#   GITLAB_TOKEN            optional, with the `api` scope, for the merge request comment
#   CALIBRATION_RECORD      optional: the address, with a token, of a git remote to add the run to
# Other options go in the config file.

.review-calibration-base:
  image: python:3.12
  variables:
    GIT_DEPTH: "0"
  before_script:
    - |
      tool=$(mktemp -d)
      python3 -m venv "$tool/venv"
      # The second install finds the name in place and adds only the extras, whatever form the source has.
      "$tool/venv/bin/pip" install --quiet "$CALIBRATION_SOURCE" &&
        "$tool/venv/bin/pip" install --quiet "review-calibration[all]"
      mkdir "$tool/bin"
      ln -s "$tool/venv/bin/review-calibration" "$tool/bin/"
      export PATH="$tool/bin:$PATH"
  artifacts:
    when: always
    paths: [calibration/]

# Makes the reviews; with `parallel: N`, one shard of them.
.review-calibration-reviews:
  extends: .review-calibration-base
  script:
    - |
      mkdir -p calibration
      env -u GITLAB_TOKEN -u CALIBRATION_RECORD review-calibration run --json \
        ${CALIBRATION_REVIEW_CMD:+"--review-cmd=$CALIBRATION_REVIEW_CMD"} \
        ${CALIBRATION_SUITE:+"--suite=$CALIBRATION_SUITE"} \
        "--shard=${CI_NODE_INDEX:-1}/${CI_NODE_TOTAL:-1}" > "calibration/shard-${CI_NODE_INDEX:-1}.json"

# Joins the shards, reports, and exits with the verdict.
.review-calibration-gate:
  extends: .review-calibration-base
  when: always
  script:
    - |
      mkdir -p calibration
      code=0
      review-calibration merge --json calibration/shard-*.json > calibration/report.json || code=$?
      review-calibration report calibration/report.json --out calibration/report.html
      review-calibration report calibration/report.json --out calibration/junit.xml
      review-calibration report calibration/report.json --format markdown
      if [ -n "${GITLAB_TOKEN:-}" ]; then
        review-calibration comment calibration/report.json "--key=$CI_JOB_NAME" || true
      fi
      if [ -n "${CALIBRATION_RECORD:-}" ]; then
        review-calibration runs push calibration/report.json "--record=$CALIBRATION_RECORD" ||
          echo "The run could not be added to the record."
      fi
      exit "$code"
  artifacts:
    reports:
      junit: calibration/junit.xml
