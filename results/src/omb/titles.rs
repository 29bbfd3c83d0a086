//! From a title, as any release of OMB spells it, to its program.

use std::sync::LazyLock;

use super::programs::{self, Program};

/// What a run on GPU memory puts into its title.
const ACCELERATORS: [&str; 4] = ["CUDA", "ROCM", "OPENACC", "SYCL"];

fn words(title: &str) -> impl Iterator<Item = String> {
    title.split(|c: char| !c.is_alphanumeric()).map(str::to_uppercase)
}

/// Releases differ in case, hyphens and these words: OMB 3 has `OSU One Sided MPI_Get latency Test`.
fn essence(title: &str) -> String {
    let is_noise =
        |word: &str| ["MPI", "MPI2", "ONE", "SIDED"].contains(&word) || ACCELERATORS.contains(&word);
    words(title).filter(|word| !is_noise(word)).collect::<String>().replace("MULTIBW", "MULTIPLEBANDWIDTH")
}

/// Several programs may share a title. The plain one comes first.
pub fn programs_titled(title: &str) -> impl Iterator<Item = &'static Program> + use<> {
    static ESSENCES: LazyLock<Vec<String>> =
        LazyLock::new(|| programs::all().iter().map(|program| essence(&program.title)).collect());
    let wanted = essence(title);
    programs::all()
        .iter()
        .zip(&*ESSENCES)
        .filter(move |(_, known)| **known == wanted)
        .map(|(program, _)| program)
}

pub fn accelerator(title: &str) -> Option<String> {
    words(title).find(|word| ACCELERATORS.contains(&&**word))
}
