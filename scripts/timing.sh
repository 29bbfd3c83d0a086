# shellcheck shell=bash
# What the bench-* scripts need to time a command.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"
# shellcheck source=scripts/libraries.sh
source scripts/libraries.sh

use_scratch_folder
exec {lock}<"$turn"
take_machine() { flock "$lock"; }
release_machine() { flock --unlock "$lock"; }

# Prints the count that the environment variable $1 holds, or else $2.
count_from() {
    [[ ${!1:-$2} =~ ^[1-9][0-9]*$ ]] || die "$1 must be a positive number"
    echo "${!1:-$2}"
}

# Prints the seconds that a command takes, and leaves its output in $work/stdout.
seconds() {
    local start=${EPOCHREALTIME/[.,]/}
    "$@" >"$work/stdout" || return
    echo "$((${EPOCHREALTIME/[.,]/} - start))e-6"
}

median() { sort -g "$1" | awk '{ values[NR] = $1 } END { print values[int((NR + 1) / 2)] }'; }

# Prints $2 / $3 with $1 decimals.
quotient() { awk -v a="$2" -v b="$3" "BEGIN { printf \"%.$1f\", a / b }"; }
