# shellcheck shell=bash
# Shared by the benchmark scripts.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"
# shellcheck source=scripts/libraries.sh
source scripts/libraries.sh

use_scratch_folder
exec {lock}>>"$lock_file"
take_machine() { flock "$lock"; }
release_machine() { flock --unlock "$lock"; }

# Prints the count that the environment variable $1 holds, or else $2.
count_from() {
    [[ ${!1:-$2} =~ ^[1-9][0-9]*$ ]] || die "$1 must be a positive number"
    echo "${!1:-$2}"
}

# Sets $mpimark to a release build against the library $1, and $prefix to that library's.
use_build() {
    mpimark=$work/$1/mpimark prefix=$mpi_dir/$1
    export UCX_TLS=self,sm FI_TCP_IFACE=lo MPICH_CC=gcc I_MPI_ROOT=$prefix
    [[ -x $mpimark ]] && return
    install_library "$1"
    MPICC=$(wrapper_of "$1") cargo build --locked --quiet --release --package mpimark
    install -D "$target_dir/release/mpimark" "$mpimark"
}

# MVAPICH's package ships OMB.
omb_tree=$mpi_dir/mvapich-4.1/libexec/osu-micro-benchmarks/mpi
omb_program() { find "$omb_tree" -name "osu_$1"; }

# Prints the seconds that a command takes, and leaves its output in $work/stdout.
seconds() {
    local start=${EPOCHREALTIME/[.,]/}
    "$@" >"$work/stdout" || return
    echo "$((${EPOCHREALTIME/[.,]/} - start))e-6"
}

median() { sort -g "$1" | awk '{ values[NR] = $1 } END { print values[int((NR + 1) / 2)] }'; }

# Prints $2 / $3 with $1 decimals.
quotient() { awk -v a="$2" -v b="$3" "BEGIN { printf \"%.$1f\", a / b }"; }
