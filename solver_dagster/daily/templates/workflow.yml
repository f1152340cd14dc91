# Written by `solver init --github-actions`. It needs the secret GEMINI_API_KEY, and the variable
# SOLVER_SOURCE: where pip finds solver-dagster, such as git+https://github.com/OWNER/REPO@COMMIT.
name: solver
run-name: solver ${{ inputs.day || 'today' }}

on:
  schedule:
    - cron: "17 4 * * *"
  workflow_dispatch:
    inputs:
      day:
        description: The day, as 2026-12-25 in UTC
        type: string
        default: today
      dry_run:
        description: Verify, and leave the remote untouched
        type: boolean
        default: false

permissions:
  contents: write
  pull-requests: write

# A runner keeps no ledger, so two at once would choose the same problem.
concurrency:
  group: solver

jobs:
  day:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    defaults:
      run:
        shell: bash # Naming it turns on pipefail, so `tee` cannot hide a failed day.
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"

      - name: Install the solver and Rust
        env:
          SOLVER_SOURCE: ${{ vars.SOLVER_SOURCE }}
        run: |
          pip install "${SOLVER_SOURCE:?set the repository variable SOLVER_SOURCE}"
          rustup toolchain install stable --profile default --component llvm-tools
          rustup default stable

      - name: Enable and probe the sandbox
        run: |
          sudo apt-get update
          sudo apt-get install --yes bubblewrap
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          solver doctor --tools

      - name: Run the day
        id: day
        env:
          DAY: ${{ inputs.day || 'today' }}
          DRY_RUN: ${{ inputs.dry_run }}
          GEMINI_API_KEY: ${{ secrets.GEMINI_API_KEY }}
          TYPESAFE_API_KEY: ${{ secrets.TYPESAFE_API_KEY }}
          SONAR_TOKEN: ${{ secrets.SONAR_TOKEN }}
          GITHUB_TOKEN: ${{ secrets.SOLUTIONS_TOKEN || github.token }}
        run: |
          options=(--day "$DAY" --json)
          if [ "$DRY_RUN" = true ]; then options+=(--dry-run); fi
          solver run "${options[@]}" | tee "$RUNNER_TEMP/day.json"

      - name: Collect the evidence
        if: failure() && steps.day.conclusion == 'failure'
        run: |
          # The day that ran, since "today" may have become another one. None if it was refused.
          day=$(jq --raw-output .day "$RUNNER_TEMP/day.json")
          if [ -n "$day" ]; then
            mkdir "$RUNNER_TEMP/evidence"
            solver show --code "$day" > "$RUNNER_TEMP/evidence/day.txt"
            solver show --json "$day" > "$RUNNER_TEMP/evidence/day.json"
          fi

      - name: Upload the evidence
        if: failure()
        uses: actions/upload-artifact@v5
        with:
          name: evidence
          path: ${{ runner.temp }}/evidence
          if-no-files-found: ignore
