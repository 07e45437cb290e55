# shellcheck shell=sh
# What the scripts for the compose stack share. Each sources it from the root of the clone.
say() { printf '%s\n' "$@" >&2; }
fail() { say "$@"; exit 2; }
compose() { docker compose --progress quiet "$@"; }
# The ids of a service's running containers.
containers() { docker compose ps --quiet --status running "$1" 2>/dev/null || true; }
# The value of a setting, from the environment or else from .env.
setting() { printenv "$1" || { [ ! -e .env ] || sed -n "s/^$1=//p" .env | tail -n 1 | tr -d "\r\"'"; }; }
# Prints the comment at the top of the script, and exits with status $1.
usage() { sed -n '2,/^[^#]/s/^# \{0,1\}//p' "ops/$(basename "$0")" >&2; exit "$1"; }
[ "${1:-}" != --help ] || usage 0
