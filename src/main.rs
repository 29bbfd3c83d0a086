//! `mpimark`, and through links to it every `osu_*` program.

fn main() -> std::process::ExitCode {
    mpimark::main()
}
