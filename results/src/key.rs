//! Everything that makes two measurements different things. Only rows with equal keys are ever pooled.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Parameter, Parameters, Setup, Unit, Value};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Key {
    pub benchmark: String,
    /// Bytes; 0 where there is no message, and absent in a row that stands for a whole benchmark.
    pub size: Option<u64>,
    pub unit: Unit,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub datatype: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub op: Option<String>,
    /// Where the buffers lay, unless all were on the host: `device`, `managed`, `host to device`, ...
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub memory: Option<String>,
    /// Messages in flight at once.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub window: Option<u64>,
    #[serde(default)]
    pub parameters: Parameters,
    /// No part of a row's own JSON: [`Results`](crate::Results) stores each set-up once.
    #[serde(skip)]
    pub setup: Arc<Setup>,
}

impl Key {
    /// The benchmark, and the datatype and the operation if it has them.
    pub fn subject(&self) -> Vec<String> {
        [Some(&self.benchmark), self.datatype.as_ref(), self.op.as_ref()]
            .into_iter()
            .flatten()
            .cloned()
            .collect()
    }

    /// What was measured, such as `put_bw, MPI_CHAR, window 64, synchronization fence`. It leaves out the
    /// size, the set-up and the way of timing.
    pub(crate) fn series(&self) -> String {
        [self.topic(), self.settings()].concat().join(", ")
    }

    /// The subject and the window, which all the lines of a figure share.
    pub(crate) fn topic(&self) -> Vec<String> {
        self.subject().into_iter().chain(self.window.map(|window| format!("window {window}"))).collect()
    }

    /// The memory and the parameters, as a series names them.
    pub(crate) fn settings(&self) -> Vec<String> {
        let parameters = self.parameters.iter().filter(|(parameter, _)| !parameter.is_incidental());
        let parameters = parameters.map(|(parameter, value)| match value {
            Value::On => parameter.label().into(),
            _ => format!("{} {value}", parameter.label()),
        });
        self.memory.iter().map(|memory| format!("{memory} memory")).chain(parameters).collect()
    }

    /// What the rows of one table, or the points of one line, have in common.
    pub(crate) fn without_size(&self) -> Self {
        Self { size: None, ..self.clone() }
    }

    /// The side of an experiment that measured it.
    pub fn side(&self) -> Option<&str> {
        match self.parameters.get(&Parameter::Variant) {
            Some(Value::Text(label)) => Some(label),
            _ => None,
        }
    }

    pub fn set_side(&mut self, label: &str) {
        self.parameters.insert(Parameter::Variant, Value::Text(label.into()));
    }

    /// The series and the size.
    pub fn name(&self) -> String {
        self.size.map_or_else(|| self.series(), |size| format!("{}, size {size}", self.series()))
    }
}
