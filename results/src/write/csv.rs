//! Results as CSV: one line a row, each with its own provenance, so that files can be concatenated.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::{Results, Run, Setup};

/// Each column, and where its value lies in the JSON form of a row or of the run.
const ROW_COLUMNS: &[(&str, &str)] = &[
    ("benchmark", "/benchmark"),
    ("size", "/size"),
    ("unit", "/unit"),
    ("mean", "/mean"),
    ("median", "/median"),
    ("ci95_low", "/ci95/0"),
    ("ci95_high", "/ci95/1"),
    ("samples", "/samples"),
    ("status", "/status"),
    ("detail", "/detail"),
    ("datatype", "/datatype"),
    ("op", "/op"),
    ("memory", "/memory"),
    ("window", "/window"),
    ("transmitted", "/transmitted"),
    ("min", "/min"),
    ("max", "/max"),
    ("ci95_basis", "/ci95_basis"),
    ("settled", "/settled"),
    ("iterations", "/iterations"),
    ("batch", "/batch"),
    ("validated", "/validated"),
    ("messages_per_second", "/messages_per_second"),
    ("slowest_rank_mean", "/ranks/slowest"),
    ("pure", "/overlap/pure"),
    ("overlap_percent", "/overlap/percent"),
    ("slowest_pair", "/slowest_pair/ranks"),
    ("slowest_pair_hosts", "/slowest_pair/hosts"),
    ("launches", "/launches"),
    ("raw", "/raw"),
];
const RUN_COLUMNS: &[(&str, &str)] = &[
    ("library", "/library/vendor"),
    ("library_version", "/library/version"),
    ("library_loaded", "/library/loaded"),
    ("hosts", "/hosts"),
    ("ranks", "/ranks"),
    ("binding", "/binding"),
    ("gpu", "/gpu"),
    ("heterogeneous", "/heterogeneous"),
    ("command", "/command"),
    ("date", "/date"),
    ("method", "/method"),
    ("environment", "/environment"),
];
/// These follow all the others, so that no column of an earlier release moves.
const LATER_RUN_COLUMNS: &[(&str, &str)] = &[
    ("ranks_per_host", "/ranks_per_host"),
    ("built_against", "/built_against"),
    ("complete", "/complete"),
    ("job_id", "/job_id"),
];
const LATER_ROW_COLUMNS: &[(&str, &str)] = &[
    ("parameters", "/parameters"),
    ("family", "/family"),
    ("mean_alone", "/congestion/mean/alone"),
    ("mean_loaded", "/congestion/mean/loaded"),
    ("mean_ratio", "/congestion/mean/ratio"),
    ("p99_alone", "/congestion/p99/alone"),
    ("p99_loaded", "/congestion/p99/loaded"),
    ("p99_ratio", "/congestion/p99/ratio"),
    ("beside", "/beside"),
    ("note", "/note"),
    ("counters", "/counters"),
];

/// A larger job's binding stands in its first row alone. At 10,000 ranks it would add 300 kB to each row.
const MOST_REPEATED_RANKS: usize = 64;

/// The run as it was for the rows of one set-up.
fn provenance(run: &Run, setup: &Setup) -> Result<Value> {
    let own = run.setup();
    let setup = if *setup == Setup::default() { &own } else { setup };
    let mut run = Run { ranks: setup.ranks, environment: setup.environment.clone(), ..run.clone() };
    if setup.hosts != own.hosts {
        (run.hosts, run.binding) = (setup.hosts.keys().cloned().collect(), Vec::new());
    }
    let mut value = serde_json::to_value(&run).map_err(Error::unwritable)?;
    value["ranks_per_host"] = run.hosts.iter().map(|host| setup.hosts.get(host).copied()).collect();
    value["built_against"] = run.library.built_against().into();
    let [vendor, version] = run.library.vendor_and_version();
    value["library"] = match setup.library == own.library {
        true => json!({"vendor": vendor, "version": version, "loaded": run.library.loaded}),
        false => json!({"vendor": setup.library}),
    };
    Ok(value)
}

pub fn csv(results: &Results) -> Result<String> {
    let cells = |value: &Value, columns: &[(&str, &str)]| -> Vec<String> {
        columns.iter().map(|(_, pointer)| value.pointer(pointer).map(cell).unwrap_or_default()).collect()
    };
    let percents = results.results.iter().flat_map(|row| row.percentiles.keys().copied());
    let percents: std::collections::BTreeSet<u8> = percents.chain([50, 90, 99]).collect();
    let names = |columns: &'static [(&str, &str)]| columns.iter().map(|(name, _)| name.to_string());

    let mut writer = csv::Writer::from_writer(Vec::new());
    let heading = names(ROW_COLUMNS)
        .chain(percents.iter().map(|percent| format!("p{percent}")))
        .chain([RUN_COLUMNS, LATER_ROW_COLUMNS, LATER_RUN_COLUMNS].into_iter().flat_map(names));
    writer.write_record(heading).map_err(Error::unwritable)?;
    let mut runs = HashMap::new();
    for row in &results.results {
        let [run, later] = match runs.entry(&row.key.setup) {
            Entry::Occupied(known) => <[_; 2]>::clone(known.get()),
            Entry::Vacant(new) => {
                let mut run = provenance(&results.run, &row.key.setup)?;
                let all_cells =
                    |run: &Value| [RUN_COLUMNS, LATER_RUN_COLUMNS].map(|columns| cells(run, columns));
                let first = all_cells(&run);
                if results.run.binding.len() > MOST_REPEATED_RANKS {
                    run["binding"] = Value::Null;
                }
                new.insert(all_cells(&run));
                first
            }
        };
        let value = serde_json::to_value(row).map_err(Error::unwritable)?;
        let mut record = cells(&value, ROW_COLUMNS);
        record.extend(
            percents
                .iter()
                .map(|percent| row.percentiles.get(percent).map(f64::to_string).unwrap_or_default()),
        );
        writer
            .write_record(record.iter().chain(&run).chain(&cells(&value, LATER_ROW_COLUMNS)).chain(&later))
            .map_err(Error::unwritable)?;
    }
    String::from_utf8(writer.into_inner().map_err(Error::unwritable)?).map_err(Error::unwritable)
}

fn cell(value: &Value) -> String {
    let text = plain(value);
    // A spreadsheet would run text that starts like a formula.
    let is_formula = !value.is_number() && text.starts_with(['=', '+', '-', '@', '\t', '\r']);
    if is_formula { format!("'{text}") } else { text }
}

fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(" "),
        Value::Object(fields) => fields
            .iter()
            .map(|(name, value)| format!("{name}={}", plain(value)))
            .collect::<Vec<_>>()
            .join(";"),
        _ => value.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Rank, Row};

    #[test]
    fn only_a_small_jobs_binding_is_repeated() {
        for (ranks, copies) in [(64, 3), (65, 1)] {
            let binding = vec![Rank { host: "a".into(), cpus: "0-3".into() }; ranks];
            let mut results = Results::new(Run { binding, ..Run::default() });
            results.results = vec![Row::default(); 3];
            assert_eq!(csv(&results).unwrap().matches("cpus=0-3").count(), copies * ranks);
        }
    }

    #[test]
    fn numbers_keep_every_digit_and_text_stays_text() {
        let mut results = Results::new(Run { hosts: vec!["=cmd()".into(), "b".into()], ..Run::default() });
        let detail = "one, \"two\"\nthree";
        results.results.push(Row { mean: Some(0.1 + 0.2), detail: Some(detail.into()), ..Row::default() });

        let text = csv(&results).unwrap();
        let mut reader = csv::Reader::from_reader(text.as_bytes());
        let (heading, record) =
            (reader.headers().unwrap().clone(), reader.records().next().unwrap().unwrap());
        let column = |name| &record[heading.iter().position(|heading| heading == name).unwrap()];
        assert_eq!(column("mean").parse(), Ok(0.1 + 0.2));
        assert_eq!(column("detail"), detail);
        assert_eq!(column("hosts"), "'=cmd() b");
    }
}
