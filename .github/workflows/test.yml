name: Test
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
env:
  WRANGLER_SEND_METRICS: "false"
jobs:
  platform:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with: { node-version: 24, cache: npm }
      - run: npm ci
      - run: npx --no-install vitest run test/platform --maxWorkers 2
      - name: A documented command, in PowerShell
        shell: pwsh
        run: node bin/misfire.js sweep --only "errors.tool_error,stream.ends_*" --fail-on high --command "node clients/drivers/careful.js"
      - name: The same in cmd
        if: runner.os == 'Windows'
        shell: cmd
        run: node bin/misfire.js sweep --only "errors.tool_error,stream.ends_*" --fail-on high --command "node clients/drivers/careful.js"

  # Most other tests start sh and ps, and send signals.
  all:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with: { node-version: 24, cache: npm }
      - run: npm ci
      - run: npm run lint
      - run: npm run typecheck
      - run: npm run docs -- --check
      - run: npm test
      - run: npm run test:package
      - uses: ./
        with:
          fail-on: low
          args: |
            --client
            careful
            --only
            errors.*
