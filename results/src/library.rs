//! The library that a program was built against, and the one that ran, which may be another.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Library {
    /// These three describe the library that mpimark was built against.
    pub vendor: String,
    pub version: String,
    pub claimed_standard: String,
    /// What the library that was loaded says of itself.
    pub loaded: String,
    pub loaded_file: Option<String>,
    /// Whether the loaded file is another than the one that mpimark was built against.
    pub substituted: bool,
}

/// Derivatives may name their parent too, so they come first.
const VENDORS: [&str; 6] = ["Intel MPI", "Cray MPICH", "MVAPICH2", "MVAPICH", "MPICH", "Open MPI"];

impl Library {
    /// The library that ran, such as `MPICH 4.3.1`.
    pub fn name(&self) -> String {
        self.vendor_and_version().join(" ").trim().into()
    }

    /// The library that mpimark was built against.
    pub fn built_against(&self) -> String {
        format!("{} {}", self.vendor, self.version).trim().into()
    }

    /// The same, if another ran in its place.
    pub fn replaced(&self) -> Option<String> {
        Some(self.built_against()).filter(|built| self.substituted || *built != self.name())
    }

    /// Of the library that ran. Files from before `substituted` show a substitute only by its own words.
    pub(crate) fn vendor_and_version(&self) -> [String; 2] {
        let built = [&self.vendor, &self.version].map(String::clone);
        let is_built =
            |[vendor, version]: [&str; 2]| vendor == self.vendor && is_same_version(&self.version, version);
        match identify(&self.loaded) {
            Some(loaded) if !self.substituted && is_built(loaded) => built,
            Some(loaded) => loaded.map(String::from),
            None if !self.substituted => built,
            None => {
                let words = [Some(&self.loaded), self.loaded_file.as_ref()];
                let words = words.into_iter().flatten().find(|words| !words.is_empty());
                [words.map_or("an unknown library".into(), String::clone), String::new()]
            }
        }
    }
}

/// The vendor and the version in the first line of `MPI_Get_library_version`.
fn identify(loaded: &str) -> Option<[&str; 2]> {
    let lower = loaded.replace("(R)", "").to_lowercase();
    let vendor = VENDORS.into_iter().find(|vendor| lower.contains(&vendor.to_lowercase()))?;
    let mut words = loaded.split([' ', ',']).map(|word| word.trim_start_matches('v'));
    Some([vendor, words.find(|word| word.starts_with(|c: char| c.is_ascii_digit()))?])
}

/// A library may give fewer numbers than its header, as `2021.11` for `2021.11.0`, or add a fourth.
fn is_same_version(built: &str, loaded: &str) -> bool {
    let numbers =
        |version| str::split(version, |c: char| !c.is_ascii_digit()).take_while(|part| !part.is_empty());
    numbers(built)
        .chain(std::iter::repeat("0"))
        .zip(numbers(loaded))
        .take(3)
        .all(|(built, loaded)| built == loaded)
}
