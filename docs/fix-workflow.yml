# Fixes labelled issues with no server. Save it as .github/workflows/issue-fixer.yml, and see docs/reference/deploying.md.
name: Issue-Fixer

on:
  schedule:
    - cron: "17 */3 * * *"
  workflow_dispatch:
    inputs:
      state:
        description: Start from
        type: choice
        options: [the last job, the last state that was saved, nothing]
      command:
        description: Run first
        type: choice
        options: [status, retry, cancel, breaker reset, pause, resume]
      key:
        description: The ticket to retry or cancel, such as web-12

# A job waits for the one before it.
concurrency: issue-fixer

permissions:
  contents: write # To move STATE_REF.
  actions: write # To read the last state, and to delete it once there is a newer one.

env:
  ISSUE_FIXER_SOURCE: https://github.com/acme/issue-fixer.git # Your copy of Issue-Fixer.
  # Its commit's message is "saved RUN ARTIFACT" between jobs, and "taken RUN ARTIFACT" while one may be spending.
  STATE_REF: refs/issue-fixer/state

defaults:
  run:
    shell: bash # With pipefail.

jobs:
  fix:
    runs-on: ubuntu-24.04
    timeout-minutes: 240
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false

      - name: Install Issue-Fixer
        timeout-minutes: 20
        run: |
          sudo apt-get update
          sudo apt-get install --yes bubblewrap ffmpeg nats-server strace
          # The sandbox needs user namespaces. This machine is thrown away after the job.
          sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
          npm install --global --allow-scripts=@anthropic-ai/claude-code @anthropic-ai/claude-code@2.1.358
          git clone --depth 1 "$ISSUE_FIXER_SOURCE" "$RUNNER_TEMP/issue-fixer"
          cd "$RUNNER_TEMP/issue-fixer"
          npm ci
          npm link

      - name: Find the state
        id: last
        env:
          GH_TOKEN: ${{ github.token }}
          FROM: ${{ inputs.state || 'the last job' }}
        run: |
          echo "ISSUE_FIXER_HOME=$RUNNER_TEMP/state" >> "$GITHUB_ENV"
          cat > "$RUNNER_TEMP/state-ref.sh" <<'END'
          remote() {
            git -c credential.helper= -c credential.helper='!f() { echo username=x-access-token; echo "password=$GH_TOKEN"; }; f' "$@"
          }
          # Fails if any other job has moved the ref since this one saw it.
          record() {
            commit=$(git -c user.name=Issue-Fixer -c user.email=issue-fixer@localhost commit-tree -m "$*" "$(git mktree < /dev/null)")
            remote push --force-with-lease="$STATE_REF:$(git for-each-ref --format='%(objectname)' "$STATE_REF")" origin "$commit:$STATE_REF" ||
              [ "$(remote ls-remote origin "$STATE_REF" | cut -f1)" = "$commit" ] # Only the reply was lost.
            git update-ref "$STATE_REF" "$commit"
          }
          END
          # shellcheck source=/dev/null
          source "$RUNNER_TEMP/state-ref.sh"
          remote fetch --depth 1 origin "$STATE_REF*:$STATE_REF*" HEAD
          read -r status run artifact _ <<< "$(git for-each-ref --format='%(subject)' "$STATE_REF")"
          if [ "$FROM" = nothing ]; then
            run=0 artifact=0
          elif [ "${artifact:-0}" = 0 ]; then
            echo '::error::No state has been saved. To begin with fresh caps, run this workflow by hand and start from "nothing".'
            exit 1
          elif [ "$status" != saved ] && [ "$FROM" = 'the last job' ]; then
            echo '::error::The last job did not save its state, so what it spent is unknown. To go on without counting that, run this workflow by hand and start from "the last state that was saved".'
            exit 1
          fi
          printf 'run=%s\nartifact=%s\n' "$run" "$artifact" >> "$GITHUB_OUTPUT"

      - name: Download the state
        if: steps.last.outputs.artifact != '0'
        uses: actions/download-artifact@v5
        with:
          run-id: ${{ steps.last.outputs.run }}
          artifact-ids: ${{ steps.last.outputs.artifact }}
          github-token: ${{ github.token }}
          path: ${{ runner.temp }}/last

      - name: Take the state
        id: take
        env:
          GH_TOKEN: ${{ github.token }}
          STATE_KEY: ${{ secrets.ISSUE_FIXER_STATE_KEY }}
          RUN: ${{ steps.last.outputs.run }}
          ARTIFACT: ${{ steps.last.outputs.artifact }}
        run: |
          if [ "${#STATE_KEY}" -lt 32 ]; then
            echo '::error::Set the secret ISSUE_FIXER_STATE_KEY to the output of: openssl rand -hex 32'
            exit 1
          fi
          mkdir -p "$ISSUE_FIXER_HOME"/{nats,reports}
          touch "$ISSUE_FIXER_HOME/worker-name"
          if [ "$ARTIFACT" != 0 ]; then
            openssl enc -d -aes-256-cbc -pbkdf2 -pass env:STATE_KEY -in "$RUNNER_TEMP/last/state" | tar -xz -C "$ISSUE_FIXER_HOME" || {
              echo '::error::The state cannot be opened. Put back the ISSUE_FIXER_STATE_KEY with which it was saved.'
              exit 1
            }
          fi
          # shellcheck source=/dev/null
          source "$RUNNER_TEMP/state-ref.sh"
          record taken "$RUN" "$ARTIFACT" "by $GITHUB_RUN_ID.$GITHUB_RUN_ATTEMPT"

      - name: Fix issues
        timeout-minutes: 200 # Ends before the job does, so that the state is still saved.
        env:
          ISSUE_FIXER_GITHUB_TOKEN: ${{ secrets.ISSUE_FIXER_GITHUB_TOKEN }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          COMMAND: ${{ inputs.command || 'status' }}
          KEY: ${{ inputs.key }}
        run: |
          # Tickets and models write part of what is printed, and must not give the runner commands.
          echo "::stop-commands::$(openssl rand -hex 16)"
          read -ra words <<< "$COMMAND"
          issue-fixer "${words[@]}" ${KEY:+"$KEY"}
          exec issue-fixer serve --until-idle --minutes 120

      - name: Encrypt the state
        id: pack
        if: always() && steps.take.outcome == 'success'
        env:
          STATE_KEY: ${{ secrets.ISSUE_FIXER_STATE_KEY }}
        run: |
          cd "$ISSUE_FIXER_HOME"
          # The NATS server of a service that was killed may still be stopping.
          [ ! -s nats/pid ] || timeout 60 tail --pid="$(cat nats/pid)" -f /dev/null
          rm -f nats/pid
          mkdir "$RUNNER_TEMP/next"
          tar -cz nats reports worker-name | openssl enc -aes-256-cbc -pbkdf2 -pass env:STATE_KEY -out "$RUNNER_TEMP/next/state"

      - name: Upload the state
        id: next
        if: always() && steps.pack.outcome == 'success'
        uses: actions/upload-artifact@v5
        with:
          name: issue-fixer-state-${{ github.run_attempt }}
          path: ${{ runner.temp }}/next/state
          compression-level: 0

      - name: Hand the state on
        if: always() && steps.next.outcome == 'success'
        env:
          GH_TOKEN: ${{ github.token }}
          LAST: ${{ steps.last.outputs.artifact }}
          NEXT: ${{ steps.next.outputs.artifact-id }}
        run: |
          # shellcheck source=/dev/null
          source "$RUNNER_TEMP/state-ref.sh"
          record saved "$GITHUB_RUN_ID" "$NEXT"
          [ "$LAST" = 0 ] || curl --silent --show-error --fail --request DELETE --header "Authorization: Bearer $GH_TOKEN" \
            "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/actions/artifacts/$LAST" || echo '::warning::The older state stays until it expires.'
