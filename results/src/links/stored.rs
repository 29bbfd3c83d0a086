//! The JSON form of [`LinkResults`]. It has a line for each of up to 16 million links, so neither direction
//! allocates for a link, and a file that we wrote is read as a stream.

use std::collections::HashMap;
use std::fmt;
use std::ops::Not;

use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::matrix::Cell;
use super::{Diagnosis, LinkResults, MOST_HOSTS, Matrix, Suspect};
use crate::limits::Breach;
use crate::{Run, SCHEMA};

/// How every file that we write begins.
pub const OPENING: &str = "{\n  \"schema\": 1,\n  \"rounds\": [";
/// MPI and DNS allow no longer name.
const LONGEST_NAME: usize = 256;

#[derive(Serialize, Deserialize)]
struct Document<Links> {
    schema: u64,
    #[serde(default)]
    rounds: [usize; 2],
    run: Run,
    #[serde(default)]
    size: u64,
    #[serde(default)]
    tolerance: f64,
    /// Those of the matrix, whether or not they were reached.
    #[serde(default)]
    hosts: Vec<String>,
    #[serde(default)]
    cut_off: Vec<String>,
    suspects: Vec<Suspect>,
    #[serde(default)]
    groups: Vec<Vec<String>>,
    #[serde(default)]
    unconfirmed: usize,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    breaches: Vec<Breach>,
    #[serde(skip_serializing)]
    links: Links,
}

#[derive(Serialize, Deserialize)]
struct Line<Name> {
    from: Name,
    to: Name,
    bandwidth: f32,
    latency: f32,
    #[serde(default, skip_serializing_if = "Not::not")]
    wrong_data: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    retested: bool,
}

pub fn write(results: &LinkResults) -> serde_json::Result<Vec<u8>> {
    let LinkResults { size, tolerance, rounds, ref matrix, .. } = *results;
    let Diagnosis { suspects, groups, unconfirmed } = results.diagnosis.clone();
    let mut json = serde_json::to_vec_pretty(&Document {
        schema: SCHEMA,
        rounds,
        run: results.run.clone(),
        size,
        tolerance,
        hosts: matrix.hosts().to_vec(),
        cut_off: results.cut_off.clone(),
        suspects,
        groups,
        unconfirmed,
        breaches: results.breaches.clone(),
        links: (),
    })?;
    // The links go inside the closing brace.
    json.truncate(json.len() - "\n}".len());
    json.extend(b",\n  \"links\": [");
    for (index, (from, to, link)) in matrix.links().enumerate() {
        let Cell { bandwidth, latency, wrong_data, retested } = link.into();
        let (from, to) = (&matrix.hosts()[from], &matrix.hosts()[to]);
        json.extend(if index == 0 { "\n" } else { ",\n" }.bytes());
        serde_json::to_writer(&mut json, &Line { from, to, bandwidth, latency, wrong_data, retested })?;
    }
    json.extend(b"\n  ]\n}\n");
    Ok(json)
}

/// A host's name, on the stack.
struct Name([u8; LONGEST_NAME], usize);

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(Self([0; LONGEST_NAME], 0))
    }
}

impl Visitor<'_> for Name {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "a host's name of up to {LONGEST_NAME} bytes")
    }

    fn visit_str<E: de::Error>(mut self, name: &str) -> Result<Self, E> {
        if name.len() > LONGEST_NAME {
            return Err(E::invalid_length(name.len(), &self));
        }
        self.0[..name.len()].copy_from_slice(name.as_bytes());
        Ok(Self(self.0, name.len()))
    }
}

/// Hosts, numbered in order of first appearance.
#[derive(Default)]
struct Numbering {
    names: Vec<String>,
    numbers: HashMap<Vec<u8>, u16>,
}

impl Numbering {
    fn number<E: de::Error>(&mut self, name: &[u8]) -> Result<u16, E> {
        if let Some(&number) = self.numbers.get(name) {
            return Ok(number);
        }
        if self.names.len() == MOST_HOSTS {
            return Err(E::custom(format!("its links are past the limit of {MOST_HOSTS} hosts")));
        }
        let number = self.names.len() as u16;
        self.names.push(String::from_utf8_lossy(name).into());
        self.numbers.insert(name.into(), number);
        Ok(number)
    }
}

/// The links as they are read, which may be before the list of hosts.
#[derive(Default)]
struct Lines {
    hosts: Numbering,
    cells: Vec<([u16; 2], Cell)>,
}

impl<'de> Deserialize<'de> for Lines {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self::default())
    }
}

impl<'de> Visitor<'de> for Lines {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list of links")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut lines: A) -> Result<Self, A::Error> {
        while let Some(line) = lines.next_element::<Line<Name>>()? {
            let Line { from, to, bandwidth, latency, wrong_data, retested } = line;
            if bandwidth < 0.0 || latency < 0.0 {
                return Err(de::Error::custom("a link has a negative value"));
            }
            let ends = [self.hosts.number(&from.0[..from.1])?, self.hosts.number(&to.0[..to.1])?];
            self.cells.push((ends, Cell { bandwidth, latency, wrong_data, retested }));
        }
        Ok(self)
    }
}

/// The stored diagnosis stands: it is what the run reported.
impl<'de> Deserialize<'de> for LinkResults {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let document = Document::<Lines>::deserialize(deserializer)?;
        let Document { rounds, run, size, tolerance, cut_off, breaches, links, .. } = document;
        let mut all = Numbering::default();
        for host in if document.hosts.is_empty() { &run.hosts } else { &document.hosts } {
            all.number(host.as_bytes())?;
        }
        let places = links.hosts.names.iter().map(|host| all.number(host.as_bytes()).map(usize::from));
        let places = places.collect::<Result<Vec<_>, _>>()?;
        let mut matrix = Matrix::new(all.names);
        for (ends, cell) in links.cells {
            let [from, to] = ends.map(|end| places[usize::from(end)]);
            if from == to || matrix.cell(from, to).is_some() {
                let [from, to] = [from, to].map(|host| &matrix.hosts()[host]);
                let fault = if from == to { "has one host at both ends" } else { "appears twice" };
                return Err(de::Error::custom(format!("the link from {from:?} to {to:?} {fault}")));
            }
            matrix.set(from, to, cell.into());
        }
        let Document { suspects, groups, unconfirmed, .. } = document;
        let diagnosis = Diagnosis { suspects, groups, unconfirmed };
        Ok(Self { run, size, tolerance, matrix, cut_off, rounds, diagnosis, breaches })
    }
}
