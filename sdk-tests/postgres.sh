#!/usr/bin/env bash
# A private Postgres on loopback, for tests and benchmarks.
#
# It prints the server's URL, or nothing if Postgres is not installed. Then it obeys each line of
# its input, `stop`, `crash` or `start`, and answers `done`. When its input ends it removes the
# server, so that none outlives a test that was killed. Arguments go to `postgres`, which runs in a
# copy of the folder that SERVER_FILES names, if it names one.
set -euo pipefail

PATH="$PATH:$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -1)"
command -v initdb > /dev/null || exit 0

folder=$(mktemp -d "${TMPDIR:-/tmp}/gatewright-postgres.XXXXXX")
as_owner=()
if ((EUID == 0)); then
  # Postgres refuses to run as root.
  as_owner=(setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups)
  chown nobody "$folder"
fi

control() { "${as_owner[@]}" pg_ctl --pgdata data --log log --silent "$@" < /dev/null >&2; }
start() { control start --options "-h 127.0.0.1 -p $port -k '' $settings"; }
trap 'control stop --mode immediate 2> /dev/null || true; rm -rf "$folder"' EXIT

cd "$folder"
settings="$*"
"${as_owner[@]}" initdb data --username gatewright --auth trust --no-sync --no-locale > /dev/null
if [[ -n ${SERVER_FILES:-} ]]; then
  install -m 600 -o "$("${as_owner[@]}" id -u)" "$SERVER_FILES"/* data
fi

# These ports lie below those that the system gives out, and one may be taken.
for attempt in 1 2 3 4 5; do
  port=$((20000 + RANDOM % 10000))
  start 2> /dev/null && break
  ((attempt < 5)) || { cat log >&2; exit 1; }
done
echo "postgres://gatewright@127.0.0.1:$port/postgres"

while read -r order; do
  case $order in
    stop) control stop --mode fast ;;
    crash) control stop --mode immediate ;;
    start) start ;;
  esac
  echo done
done
