//! Placements as each launcher is told them.

use super::*;
use crate::launch::dialect::{HYDRA, INTEL, OPEN_MPI};

const ALLOCATION: &str = "SLURM_JOB_NODELIST=n[1-4] SLURM_NTASKS=8";

fn command(typed: &str, own: &'static Dialect, variables: &str) -> LauncherCommand {
    let find = |name: &str| {
        variables.split(' ').find_map(|it| Some(it.strip_prefix(name)?.strip_prefix('=')?.into()))
    };
    LauncherCommand::among(Some(typed), own, &find).unwrap()
}

/// With the host file's lines in place of its path.
fn spelt(command: &LauncherCommand, placement: &Placement) -> String {
    let prefix = command.prefix(placement).unwrap();
    let words = prefix.words.join(" ");
    prefix.host_file.map_or(words.clone(), |file| {
        let lines = std::fs::read_to_string(file.path()).unwrap().trim_end().replace('\n', "|");
        words.replace(file.path().to_str().unwrap(), &format!("<{lines}>"))
    })
}

fn flags(typed: &str, ranks: &[usize]) -> Option<String> {
    let command = LauncherCommand::among(Some(typed), &HYDRA, &|_| None).ok()?;
    Some(shell_words::join(command.as_flags(&command.placements(ranks, &[], None).ok()?[0])))
}

#[test]
fn the_rank_count_is_added_unless_the_launcher_has_one() {
    assert_eq!(flags("srun -p short", &[]).unwrap(), "-n 2 --launcher 'srun -p short'");
    assert_eq!(flags("nice -n 5 mpiexec", &[4]).unwrap(), "-n 4 --launcher 'nice -n 5 mpiexec'");
    assert_eq!(flags("srun --ntasks=8", &[]).unwrap(), "--launcher 'srun --ntasks=8'");
    assert_eq!([flags("srun -n4", &[4]), flags(" ", &[]), flags("'srun", &[])], [None, None, None]);
}

#[test]
fn a_launch_has_its_own_ranks_and_environment() {
    let command = command("srun -l", &HYDRA, "");
    let environment = [("A".into(), Some("b c".into())), ("D".into(), None)].into();
    let placement = Placement { environment, ..Placement::of_ranks(8) };
    assert_eq!(
        command.prefix(&placement).unwrap().words,
        ["srun", "-l", "-n", "8", "env", "--unset=D", "A=b c"]
    );
    assert_eq!(spelt(&command, &command.default_placement()), "srun -l -n 2");
}

#[test]
fn counts_stand_before_a_wrapper_of_the_ranks() {
    for (typed, expected) in [
        ("mpiexec -hosts a,b numactl -l", "mpiexec -hosts a,b -n 4 numactl -l"),
        ("mpiexec nice -n 5", "mpiexec -n 4 nice -n 5"),
        ("mpiexec -bind-to none /usr/bin/env -i", "mpiexec -n 4 -bind-to none /usr/bin/env -i"),
        ("flux run nice", "flux run -n 4 nice"),
        ("mpiexec-site queue", "mpiexec-site queue -n 4"),
        ("env sh start.sh", "env sh start.sh -n 4"),
    ] {
        let command = command(typed, &HYDRA, "PATH=/usr/bin:/bin");
        assert_eq!(spelt(&command, &command.placements(&[4], &[], None).unwrap()[0]), expected);
    }
}

#[test]
fn without_a_count_only_a_lone_machine_gets_two_ranks() {
    for (typed, own, variables, added) in [
        ("mpiexec", &HYDRA, "", " -n 2"),
        ("mpiexec", &HYDRA, "OMPI_MCA_orte_default_hostfile=another-mpis", " -n 2"),
        ("mpiexec", &HYDRA, "SLURM_JOB_NODELIST=n1 SLURM_NTASKS=1", " -n 2"),
        ("mpiexec", &HYDRA, "SLURM_JOB_NODELIST=n1 SLURM_NTASKS=6", " -n 6"),
        ("mpiexec --map-by core", &OPEN_MPI, "", " -n 2"),
        ("srun -c 3 -N 1", &OPEN_MPI, "", " -n 2"),
        ("jsrun", &OPEN_MPI, "", " --np 2"),
        ("mpiexec", &HYDRA, ALLOCATION, ""),
        ("mpiexec", &INTEL, "I_MPI_HYDRA_HOST_FILE=elsewhere", ""),
        ("mpiexec", &HYDRA, "PBS_NODEFILE=elsewhere", ""),
        ("mpiexec -ppn 2", &HYDRA, "", ""),
        ("mpiexec -hosts a,b", &HYDRA, "", ""),
        ("mpiexec -f elsewhere", &HYDRA, "", ""),
        ("mpiexec -c 3", &OPEN_MPI, "", ""),
        ("mpiexec -N 3", &OPEN_MPI, "", ""),
        ("mpiexec --map-by ppr:1:socket", &OPEN_MPI, "", ""),
        ("srun -N 4 --ntasks-per-node=2", &HYDRA, "", ""),
        ("srun -N2-4", &HYDRA, "", ""),
        ("jsrun -n 4 -a 2", &OPEN_MPI, "", ""),
        ("srun", &HYDRA, "SLURM_JOB_NODELIST=n[1-4] SLURM_NTASKS=1", " -n 4 -N 4 --ntasks-per-node=1"),
        ("flux run --requires=host:n[1-3]", &HYDRA, "", " -n 3 -N 3"),
    ] {
        let command = command(typed, own, variables);
        assert_eq!(spelt(&command, &command.default_placement()), format!("{typed}{added}"), "{variables}");
    }
}

#[test]
fn each_dialect_spreads_ranks_and_leaves_out_a_host() {
    for (typed, own, spread, without) in [
        ("mpiexec", &HYDRA, "-n 6 -ppn 2", "-n 6 -ppn 2 -f <n1:2|n3:2|n4:2>"),
        ("mpirun", &INTEL, "-n 6 -ppn 2", "-n 6 -ppn 2 -f <n1|n3|n4>"),
        ("mpiexec", &OPEN_MPI, "-n 6 -N 2", "-n 6 -N 2 --hostfile <n1 slots=2|n3 slots=2|n4 slots=2>"),
        (
            "srun",
            &HYDRA,
            "-n 6 -N 3 --ntasks-per-node=2",
            "-n 6 -N 3 --ntasks-per-node=2 --nodelist=<n1|n3|n4>",
        ),
        ("mpirun_rsh", &HYDRA, "-np 6 -hostfile <n1:2|n2:2|n3:2>", "-np 6 -hostfile <n1:2|n3:2|n4:2>"),
        ("jsrun", &OPEN_MPI, "--np 6 --rs_per_host 2", ""),
    ] {
        let command = command(typed, own, ALLOCATION);
        let placement = &command.placements(&[], &[3], Some(2)).unwrap()[0];
        assert_eq!(spelt(&command, placement), format!("{typed} {spread}"));
        let fewer = command.without(placement, &["n2.example".into()]).ok();
        let expected = (!without.is_empty()).then(|| format!("{typed} {without}"));
        assert_eq!(fewer.map(|fewer| spelt(&command, &fewer)), expected);
    }
}

#[test]
fn the_launchers_own_counts_and_hosts_give_way() {
    for (typed, own, one_each, without) in [
        (
            "mpiexec -l -hosts a,b,c -ppn 4 -n 12 nice -n 5",
            &HYDRA,
            "mpiexec -l -hosts a,b,c -ppn 1 nice -n 5",
            "mpiexec -l -n 2 -ppn 1 -f <a:1|c:1> nice -n 5",
        ),
        (
            "srun -N3 -w a,b,c --ntasks-per-node=2 -l",
            &HYDRA,
            "srun -n 3 -N 3 --ntasks-per-node=1 -w a,b,c -l",
            "srun -n 2 -N 2 --ntasks-per-node=1 --nodelist=<a|c> -l",
        ),
        (
            "flux run --requires=host:a,b,c --tasks-per-node=2",
            &HYDRA,
            "flux run --requires=host:a,b,c -n 3 -N 3",
            "flux run -n 2 -N 2 --requires=host:a,c",
        ),
    ] {
        let command = command(typed, own, "");
        assert_eq!(spelt(&command, &command.one_per_host()), one_each);
        assert_eq!(
            spelt(&command, &command.without(&command.one_per_host(), &["b".into()]).unwrap()),
            without
        );
        assert!(command.without(&command.one_per_host(), &["stranger".into()]).is_err());
    }
}

#[test]
fn lists_give_each_combination_once_and_counts_that_cannot_be_met_are_refused() {
    let shapes = |typed, ranks: &[usize], nodes: &[usize], per_node| {
        let placements = command(typed, &HYDRA, ALLOCATION).placements(ranks, nodes, per_node).ok()?;
        Some(Vec::from_iter(placements.iter().map(|it| (it.nodes.unwrap(), it.per_node.unwrap()))))
    };
    assert_eq!(shapes("srun", &[4, 8, 4], &[1, 4], None).unwrap(), [(1, 4), (1, 8), (4, 1), (4, 2)]);
    assert_eq!(shapes("mpiexec -ppn 3", &[], &[2, 4], None).unwrap(), [(2, 3), (4, 3)]);
    assert_eq!(shapes("srun", &[], &[], Some(3)).unwrap(), [(4, 3)]);
    assert_eq!(shapes("srun", &[], &[5], None), None);
    assert_eq!(shapes("srun -N 2", &[], &[2], None), None);
    assert_eq!(shapes("mpiexec -ppn 2", &[], &[], Some(2)), None);
    assert_eq!(shapes("srun", &Vec::from_iter(1..=65), &[1], None), None);
}
