name: Sweep the newest clients
on:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:
permissions:
  contents: read
env:
  WRANGLER_SEND_METRICS: "false"
jobs:
  # This job runs new releases of other people's code, so it has no right to write.
  sweep:
    runs-on: ubuntu-latest
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v6
        with: { persist-credentials: false }
      - uses: actions/setup-node@v6
        with: { node-version: 24 }
      - uses: actions/setup-python@v6
        with: { python-version: "3.11" }
      - uses: actions/setup-go@v6
        with: { go-version: stable, cache: false }
      - uses: actions/setup-java@v5
        with: { distribution: temurin, java-version: 17 }
      - run: npm ci
      - name: Allow the network namespace that the clients run in
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: npm run clients -- --update
      - name: Keep what there is, also if a new version broke a driver
        if: ${{ !cancelled() }}
        run: git diff -- clients docs > results.patch
      - uses: actions/upload-artifact@v5
        if: ${{ !cancelled() }}
        with: { name: results, path: results.patch }

  propose:
    needs: sweep
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v6
      - uses: actions/download-artifact@v6
        with: { name: results, path: "${{ runner.temp }}" }
      - name: Open a pull request
        env:
          GH_TOKEN: ${{ github.token }}
          OUTCOME: ${{ needs.sweep.result }}
        run: |
          git apply --allow-empty --index --include='clients/*' --include='docs/*' "$RUNNER_TEMP/results.patch"
          git diff --cached --quiet && exit 0
          git switch --create newest-clients
          git -c user.name='github-actions[bot]' -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
            commit --message 'Publish the results of the newest clients'
          git push --force origin newest-clients
          [ -n "$(gh pr list --head newest-clients)" ] || gh pr create --title 'Publish the results of the newest clients' \
            --body "The sweep's outcome: $OUTCOME. Before merging, trace each new high or medium finding to its source in clients/traces.json."
