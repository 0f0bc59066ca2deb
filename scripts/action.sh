#!/usr/bin/env bash
# The body of action.yml. Its inputs come as variables, so that none of them is read as shell code.
set -uo pipefail

words=()
[ -z "$BASELINE" ] || words+=(--baseline "$BASELINE")
[ -z "$FAIL_ON" ] || words+=(--fail-on "$FAIL_ON")
while IFS= read -r line; do
  line=${line%$'\r'}
  [ -z "$line" ] || words+=("$line")
done <<<"$ARGS"

report=$(mktemp)
trap 'rm -f "$report"' EXIT
case "$COMMAND" in
  sweep | preview)
    npx --no-install misfire "$COMMAND" --markdown "$report" "${words[@]}"
    status=$?
    cat "$report" >>"$GITHUB_STEP_SUMMARY"
    ;;
  check)
    npx --no-install misfire check "${words[@]}" | tee "$report"
    status=$?
    # Indented, it is a block of plain text, whatever the server said.
    { printf '# Misfire check\n\n' && sed 's/^/    /' "$report"; } >>"$GITHUB_STEP_SUMMARY"
    ;;
  *)
    echo "The input \"command\" must be sweep, check or preview." >&2
    status=2
    ;;
esac
exit "$status"
