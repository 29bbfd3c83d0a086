use std::process::ExitCode;

fn main() -> ExitCode {
    let Err(error) = mpimark_probe::configure() else { return ExitCode::SUCCESS };
    eprintln!("error: {error}");
    ExitCode::FAILURE
}
