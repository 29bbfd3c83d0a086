# shellcheck shell=bash
# The MPI libraries that mpimark is tested on, and how to get them. Source common.sh first.

mpi_dir=$(realpath -m "${MPIMARK_MPI_DIR:-.mpi}")

# shellcheck disable=SC2034
libraries=(intel-2021.11 intel-2021.17 openmpi-4.1 openmpi-5.0 mvapich-4.1 mpich-3.4 mpich-4.0 mpich-5.0 mpich-5.0-abi)

wrapper_of() {
    case $1 in
    openmpi-4.1) echo /usr/bin/mpicc.openmpi ;;
    mpich-4.0) echo /usr/bin/mpicc.mpich ;;
    mpich-5.0-abi) echo "$mpi_dir/mpich-5.0/bin/mpicc_abi" ;;
    *) echo "$mpi_dir/$1/bin/mpicc" ;;
    esac
}

launcher_of() {
    local wrapper
    wrapper=$(wrapper_of "${1%-abi}")
    echo "${wrapper%mpicc*}mpiexec${wrapper##*mpicc}"
}

# Keeps a library's traffic on this host, and lets it start more ranks than there are cores.
stay_on_this_host() {
    allow_two_ranks
    # Open MPI reaches the processes that it spawns only over TCP.
    export UCX_TLS=self,sm FI_TCP_IFACE=lo OMPI_MCA_{oob,btl}_tcp_if_include=lo OMPI_MCA_btl=self,sm,tcp
    [[ $1 != openmpi-4.1 ]] || OMPI_MCA_btl=self,vader,tcp
    # Intel's wrapper and launcher must be told their prefix.
    unset I_MPI_ROOT
    [[ $1 != intel-* ]] || export I_MPI_ROOT=$mpi_dir/$1
}

# Where scripts/bench-check leaves a folder of results for each library.
# shellcheck disable=SC2034,SC2154
checks_dir=$(realpath -m "$target_dir/checks")

# Skips a library that is already there. (`=h*` passes over conda-forge's empty `external_*` builds.)
install_library() {
    case $1 in
    intel-2021.11 | intel-2021.17) from_pypi "$1" "impi-devel==${1#intel-}.0" "impi-rt==${1#intel-}.0" ;;
    openmpi-4.1) install_packages libopenmpi-dev openmpi-bin ;;
    openmpi-5.0) from_conda_forge "$1" 'openmpi=5.0.8=h*' ;;
    mvapich-4.1) from_conda_forge "$1" 'mvapich=4.1' ;;
    mpich-3.4) from_conda_forge "$1" 'mpich=3.4=h*' ;;
    mpich-4.0) install_packages libmpich-dev mpich ;;
    mpich-5.0 | mpich-5.0-abi) from_conda_forge mpich-5.0 'mpich=5.0.2=h*' ;;
    *) die "unknown library '$1'; choose from: ${libraries[*]}" ;;
    esac
}

from_pypi() {
    [[ -x $(wrapper_of "$1") ]] && return
    say "Installing $1 in $mpi_dir"
    python_tools "$mpi_dir/$1" "${@:2}"
}

from_conda_forge() {
    [[ -x $(wrapper_of "$1") ]] && return
    have micromamba || die "$1 comes from conda-forge, which needs micromamba on PATH.
Install it, or name only the libraries that do without: intel-2021.11 intel-2021.17 openmpi-4.1 mpich-4.0"
    say "Installing $1 in $mpi_dir"
    micromamba create --yes --quiet --prefix "$mpi_dir/$1" --channel conda-forge "$2" >&2
}

# The libraries that are also tested across the hosts of tests/cluster.
# shellcheck disable=SC2034
cluster_libraries=(openmpi-5.0 mpich-5.0 intel-2021.17)

# The tests run a Slurm of their own, so the packages' services are neither started nor left enabled.
install_cluster() (
    ((EUID == 0)) || die "the test cluster needs root"
    install_packages iproute2 procps
    local policy=/usr/sbin/policy-rc.d daemon services=()
    for daemon in munged slurmd slurmctld; do
        [[ -e /usr/sbin/$daemon ]] || services+=("${daemon/munged/munge}.service")
    done
    if ((${#services[@]})) && [[ ! -e $policy ]]; then
        trap 'rm -f "$policy"' EXIT
        printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$policy"
    fi
    install_packages slurm-wlm munge libpmi2-0
    if ((${#services[@]})) && have systemctl; then systemctl disable --quiet "${services[@]}"; fi
)
