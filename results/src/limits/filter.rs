//! The parts of a row's key by which a limit may choose its rows, besides the benchmark and the size.

use std::fmt::{self, Display};

use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};

use crate::{Key, Parameter, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Field {
    Datatype,
    Op,
    Memory,
    Window,
    Ranks,
    Nodes,
    Parameter(Parameter),
}

#[derive(Clone, Debug)]
pub struct Filter {
    name: String,
    field: Field,
    wanted: String,
}

/// Letter case and `MPI_` do not matter.
fn bare(text: &str) -> String {
    text.trim().to_lowercase().trim_start_matches("mpi_").into()
}

impl Filter {
    /// None if no part of a key has this name.
    pub fn new(name: &str, wanted: &str) -> Option<Self> {
        let field = match name {
            "datatype" | "type" => Field::Datatype,
            "op" | "operation" => Field::Op,
            "memory" => Field::Memory,
            "window" => Field::Window,
            "ranks" | "np" => Field::Ranks,
            "nodes" | "hosts" => Field::Nodes,
            _ => Field::Parameter(Parameter::deserialize(StrDeserializer::<Error>::new(name)).ok()?),
        };
        Some(Self { name: name.into(), field, wanted: wanted.into() })
    }

    pub fn is_on_setup(&self) -> bool {
        matches!(self.field, Field::Ranks | Field::Nodes)
    }

    pub fn passes(&self, key: &Key) -> bool {
        let found = match self.field {
            Field::Datatype => key.datatype.clone(),
            Field::Op => key.op.clone(),
            Field::Memory => key.memory.clone().or(Some("host".into())),
            Field::Window => key.window.map(|window| window.to_string()),
            Field::Ranks => Some(key.setup.ranks.to_string()),
            Field::Nodes => Some(key.setup.hosts.len().to_string()),
            Field::Parameter(parameter) => key.parameters.get(&parameter).map(|value| match value {
                Value::On => "true".into(),
                value => value.to_string(),
            }),
        };
        match (found, bare(&self.wanted)) {
            (Some(found), wanted) => bare(&found) == wanted,
            (None, wanted) => wanted == "false" || wanted == "default",
        }
    }
}

impl Display for Filter {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} = {}", self.name, self.wanted)
    }
}
