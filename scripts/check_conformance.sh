#!/bin/sh
# Runs the official MCP conformance suite against `docent mcp --http` on loopback. Needs Node 22 or later.
#
# Usage: check_conformance.sh PATH_TO_DOCENT
set -eu

docent=$(realpath "${1:?usage: check_conformance.sh PATH_TO_DOCENT}")
[ "$(node --print 'parseInt(process.versions.node)')" -ge 22 ] || {
    echo "error: the suite needs Node 22 or later, and this is $(node --version)" >&2
    exit 1
}
work=$(mktemp -d)
server=
trap '[ -z "$server" ] || kill "$server"; rm -rf "$work"' EXIT

npm install --silent --prefix "$work/suite" @modelcontextprotocol/conformance@0.2.0-alpha.12

mkdir -p "$work/project/.docent"
cd "$work/project"
: >"$work/log"
env -i HOME="$work" "$docent" mcp --http 127.0.0.1:0 --allow-tell 2>"$work/log" &
server=$!
until url=$(grep -o 'http://.*/mcp' "$work/log"); do
    kill -0 "$server"
    sleep 0.1
done

# These checks need prompts, which Docent does not offer, or one of the suite's own sample tools.
cat >"$work/inapplicable.yaml" <<'END'
server:
  - caching:sep-2549-prompts-list-caching-hints
  - server-stateless:sep-2575-server-rejects-undeclared-capability
  - server-stateless:sep-2575-missing-capability-http-400
  - server-stateless:sep-2575-http-server-no-independent-requests-on-stream
  - server-stateless:sep-2575-server-no-log-without-loglevel
END

status=0
check() {
    revision=$1
    shift
    for scenario; do
        if "$work/suite/node_modules/.bin/conformance" server --url "$url" --scenario "$scenario" \
            --spec-version "$revision" --force --expected-failures "$work/inapplicable.yaml" >"$work/out" 2>&1; then
            echo "ok: $scenario, $revision: $(grep '^Passed:' "$work/out")"
        else
            cat "$work/out"
            echo "FAILED: $scenario, $revision"
            status=1
        fi
    done
}

# The other scenarios are about features that Docent does not offer, or call the suite's own sample tools by name.
check 2025-11-25 server-initialize ping tools-list resources-list dns-rebinding-protection
check 2026-07-28 server-stateless tools-list resources-list dns-rebinding-protection caching http-header-validation \
    sep-2164-resource-not-found sep-2640-skills-enumeration sep-2640-skills-manifest
exit "$status"
