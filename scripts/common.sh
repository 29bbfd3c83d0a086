# shellcheck shell=bash
# Shared by the scripts here. Sourcing it moves to the repository's root.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

say() { printf '%s\n' "$*" >&2; }
die() { say "error: $*"; exit 2; }
have() { command -v "$1" >/dev/null; }

# Installs those of the Debian packages that are missing; without the right to, prints the command.
install_packages() {
    local package missing=() as_root=()
    have apt-get || die "install your system's equivalent of these Debian packages, and run this again: $*"
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if ((EUID != 0)); then
        sudo -n true 2>/dev/null || die "packages are missing. Install them, and run this again:
    sudo apt-get update && sudo apt-get install ${missing[*]}"
        as_root=(sudo)
    fi
    say "Installing Debian's ${missing[*]}"
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}" >&2
}

# Makes a Python environment with these packages in the folder $1.
python_tools() {
    python3 -c 'import ensurepip' 2>/dev/null || install_packages python3-venv
    python3 -m venv "$1"
    "$1/bin/pip" install --quiet "${@:2}" >&2
}

have_mpi() {
    [[ -n ${MPICC:-}${MPI_PKG_CONFIG:-}${CRAY_MPICH_DIR:-} ]] || have mpicc && return
    local package
    for package in mpi-c mpi ompi mpich impi; do
        pkg-config --exists "$package" 2>/dev/null && return
    done
    return 1
}

# llvm-config alone proves nothing: it comes with LLVM, and libclang is another package.
have_libclang() {
    [[ -n ${LIBCLANG_PATH:-} || -e $(llvm-config --libdir 2>/dev/null)/libclang.so ]] ||
        compgen -G '/usr/lib*/libclang.so*' >/dev/null || compgen -G '/usr/lib/llvm-*/lib/libclang.so' >/dev/null
}

# Uses what the machine has, and installs only what a build lacks.
prepare_build() {
    local mpi packages=()
    have cargo || die "cargo is not on PATH; install Rust from https://rustup.rs"
    have cc || [[ -n ${CC:-} ]] || packages+=(gcc libc6-dev)
    have_libclang || packages+=(libclang-dev)
    if ! have_mpi; then
        packages+=(libopenmpi-dev openmpi-bin)
    elif [[ -z ${MPICC:-}${MPI_PKG_CONFIG:-} ]]; then
        # Debian ships a wrapper with the launcher, apart from the header.
        for mpi in openmpi mpich; do
            [[ ! $(command -v mpicc) -ef /usr/bin/mpicc.$mpi ]] || packages+=("lib$mpi-dev")
        done
    fi
    ((${#packages[@]} == 0)) || install_packages "${packages[@]}"
}

# Open MPI refuses root, and more ranks than cores.
allow_two_ranks() {
    ((EUID != 0)) || export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
}

# Sets $work to a folder that goes when the script ends.
use_scratch_folder() {
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
}

# MPI jobs and timings lock this folder, so that they take turns. A file would belong to one user.
# shellcheck disable=SC2034
turn=${TMPDIR:-/tmp}
# shellcheck disable=SC2034
target_dir=${CARGO_TARGET_DIR:-target}
