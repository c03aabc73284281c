#!/usr/bin/env bash
# Usage: examples/steer.sh [URL]
# Controls a room with curl. Set QUADSCOPE_TOKEN if control requires a token.
set -euo pipefail
url=${1:-http://127.0.0.1:8080/}

call() {
  curl -sS --fail-with-body "${url%/}/rpc" -H "Authorization: Bearer ${QUADSCOPE_TOKEN:-}" \
    -d "{\"jsonrpc\": \"2.0\", \"id\": 1, \"method\": \"$1\", \"params\": $2}"
  echo
}

call params.set '{"count": 800, "capacity": 8}'
call sim.step '{"ticks": 60}'
call query.box '{"box": [0.4, 0.4, 0.6, 0.6], "limit": 5}'
call sim.resume '{}'
