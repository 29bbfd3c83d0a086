//! The fields of a JSON result that tests judge by.

#[derive(Debug, Default, serde::Deserialize)]
#[serde(default)]
pub struct Row {
    pub benchmark: String,
    pub size: Option<u64>,
    pub datatype: String,
    pub op: String,
    pub status: String,
    pub detail: String,
    pub validated: Option<bool>,
}

impl Row {
    pub fn passed(&self) -> bool {
        self.status == "ok" && self.validated == Some(true)
    }

    pub fn failed(&self) -> bool {
        self.status == "failed"
    }

    pub fn skipped(&self) -> bool {
        self.status == "skipped"
    }
}
