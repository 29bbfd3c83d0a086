//! The generated checks. Each is a pool of cases in which a few choices are fixed, and all others are drawn.

use serde::{Deserialize, Serialize};

use super::cases::FAMILY;
use super::communicator;
use super::completion::COMPLETIONS;
use super::datatype;
use super::families::forms::{FORMS, operations};
use super::families::{collectives, exchanges, files, messages, one_sided, packing, reductions, windows};
use crate::checks::symbols::symbol_in_use;
use crate::mpi::collective::{Flow, Form, Operation};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Pool {
    /// That of its check.
    pub name: String,
    /// Labels, with the option that each must have. That of a flag is empty, or `no`.
    pub pins: Vec<(String, String)>,
    /// If it lists any labels, all others keep their plainest option.
    pub varying: Vec<String>,
    /// In each round.
    pub cases: u64,
    /// Its cases take more than milliseconds.
    pub is_slow: bool,
    #[serde(skip)]
    pub symbols: Vec<String>,
    #[serde(skip)]
    pub is_session: bool,
}

impl Pool {
    fn of(family: &str, cases: u64) -> Self {
        Self { cases, ..Self::default() }.with(FAMILY, family)
    }

    fn of_files(cases: u64, representation: &str) -> Self {
        Self::of("files", cases).with("representation", representation)
    }

    /// Cases as plain as those of a check in Rust, to give a reproducer for it.
    pub fn standing_in(family: &str) -> Self {
        Self::of(family, 0).only_varying_data()
    }

    pub fn only_varying_data(self) -> Self {
        let labels =
            ["element", "bytes", "one more", "starts", "messages", "odd size", "compare differs", "operands"];
        Self { varying: labels.map(String::from).into(), cases: 500, ..self }
    }

    pub fn is_stand_in(&self) -> bool {
        !self.varying.is_empty()
    }

    pub fn with(mut self, label: &str, option: &str) -> Self {
        self.pins.push((label.into(), option.into()));
        self
    }

    /// The cases of one collective in one form.
    pub fn of_collective(operation: &Operation, form: Form) -> Self {
        let family = match operation.flow {
            flow if flow.reduces() => "reductions",
            flow if flow.among_neighbors() => "neighbourhood collectives",
            _ => "collectives",
        };
        Self::of(family, 24).with("call", operation.symbol(Form::Blocking)).with("form", FORMS[form as usize])
    }

    fn named(self, group: &str, leaf: &str, symbols: &[&str]) -> Self {
        let leaf = leaf.trim_start_matches("MPI_").to_lowercase();
        let symbols = symbols.iter().map(|symbol| symbol_in_use(symbol)).collect();
        Self { name: format!("generated/{group}/{leaf}"), symbols, ..self }
    }

    /// A pool for each of these procedures as the option of a label. `more` has the other symbols that it tests.
    fn for_each(&self, group: &str, label: &str, calls: &[&str], more: fn(&str) -> Vec<String>) -> Vec<Self> {
        let pool = |&call: &&str| {
            let mut pool = self.clone().with(label, call).named(group, call, &[call]);
            pool.symbols.extend(more(call));
            pool
        };
        calls.iter().map(pool).collect()
    }

    pub fn uses_files(&self) -> bool {
        matches!(&*self.pins[0].1, "files" | "concurrent writes")
    }
}

/// The procedures that only the pool of another one calls.
fn companions(call: &str) -> Vec<String> {
    let names: &[&str] = match call {
        "MPI_Type_contiguous" => &[
            "MPI_Type_commit",
            "MPI_Type_size",
            "MPI_Type_get_extent",
            "MPI_Type_get_true_extent",
            "MPI_Status_set_elements",
        ],
        "MPI_Pack" => &["MPI_Pack_size"],
        "MPI_Pack_external" => &["MPI_Pack_external_size"],
        "MPI_Recv" => &["MPI_Get_count", "MPI_Get_elements", "MPI_Get_address"],
        "MPI_Recv_init" => &["MPI_Start", "MPI_Startall", "MPI_Request_free"],
        "MPI_Win_create" => &["MPI_Alloc_mem"],
        "MPI_Win_create_dynamic" => &["MPI_Win_attach"],
        "MPI_Win_lock" => &["MPI_Win_unlock", "MPI_Win_flush", "MPI_Win_flush_local"],
        "MPI_Win_lock_all" => &["MPI_Win_unlock_all", "MPI_Win_flush_all", "MPI_Win_flush_local_all"],
        "MPI_Win_start" => &["MPI_Win_post", "MPI_Win_complete", "MPI_Win_wait"],
        "MPI_File_write" => &["MPI_File_open", "MPI_File_set_view", "MPI_File_seek"],
        _ if call.ends_with("begin") => return vec![call.replace("begin", "end")],
        _ => &[],
    };
    names.iter().map(|&name| name.into()).collect()
}

/// What others stand on comes first, so that its faults are found in its own check.
pub fn all() -> Vec<Pool> {
    // Each on the world first, so that its faults are not blamed on what is made from it.
    let constructor = |it: &communicator::Constructor| {
        let pool = Pool::of("communicators", 16).with("communicator", it.name);
        pool.with("communicator's parent", "world").named("communicator", it.name, &[it.procedure])
    };
    let chains = Pool::of("communicators", 200).named("communicator", "chains", &["MPI_Comm_split"]);
    let collective = |operation: &'static Operation| {
        Form::ALL.map(|form| {
            let symbol = operation.symbol(form);
            Pool::of_collective(operation, form).named("collective", symbol, &[symbol])
        })
    };
    let flows: Vec<Flow> =
        [&collectives::FLOWS[..], &collectives::NEIGHBOR_FLOWS, &reductions::FLOWS].concat();
    let (message, window, file) =
        (Pool::of("messages", 24), Pool::of("one-sided calls", 30), Pool::of_files(16, "native"));
    let (file_calls, race) = (files::calls(), Pool::of("concurrent writes", 4));
    // Some libraries damage their heap as they convert. These come after the other pools of their launch.
    let representations = [("internal", 60), ("external32", 120)].map(|(name, cases)| {
        Pool::of_files(cases, name).named("representation", name, &["MPI_File_set_view"])
    });
    let in_session = |(name, pool): (&str, Pool)| Pool {
        is_session: true,
        ..pool.named("session", name, &["MPI_Comm_create_from_group"])
    };
    let sessions = [
        ("communicators", Pool::of("communicators", 60)),
        ("messages", Pool::of("messages", 60)),
        ("collectives", Pool::of("collectives", 200)),
        ("reductions", Pool::of("reductions", 100)),
        ("one-sided", Pool::of("one-sided calls", 30)),
        ("files", Pool::of_files(20, "native")),
    ];
    // Libraries have code of their own for it, and it is only one communicator among many in the other pools.
    let alone =
        [("messages", "MPI_Isend", 160), ("collectives", "MPI_Gather", 60), ("reductions", "MPI_Reduce", 30)]
            .map(|(family, call, cases)| {
                Pool::of(family, cases).with("communicator", "self").named("comm-self", family, &[call])
            });
    let large = ["MPI_File_write_all", "MPI_File_read_all"].map(|call| {
        let pool = Pool::of_files(2, "native")
            .with("call", call)
            .with("tens of megabytes", "")
            .with("no data", "no");
        let pool = pool
            .with("type", "predefined")
            .with("filetype", "predefined")
            .with("data of the ranks", "apart")
            .with("element", "MPI_DOUBLE");
        Pool { is_slow: true, ..pool.named("large-file", call, &[call]) }
    });
    [
        communicator::CONSTRUCTORS.iter().map(constructor).chain([chains]).collect(),
        Pool::of("datatypes", 40).for_each("datatype", "send type", &datatype::CONSTRUCTORS, companions),
        Pool::of("packing", 50).for_each("packing", "call", &packing::CALLS, companions),
        Pool::of("external32", 120).for_each("packing", "call", &packing::EXTERNAL_CALLS, companions),
        // A blocking receive from MPI_PROC_NULL can leave behind what hides a wrong status in the others.
        message.for_each(
            "message",
            "receive",
            &[&messages::RECEIVES[1..], &messages::RECEIVES[..1]].concat(),
            companions,
        ),
        message.for_each("message", "send", &messages::SENDS, companions),
        message.clone().with("receive", "MPI_Irecv").for_each(
            "message",
            "completion",
            &COMPLETIONS,
            companions,
        ),
        Pool::of("shifts", 40).for_each("message", "call", &exchanges::SHIFTS, companions),
        vec![
            Pool::of("order of messages", 40).named("message", "order", &["MPI_Isend", "MPI_Recv"]),
            Pool::of("partitioned messages", 40).named(
                "message",
                "partitioned",
                &["MPI_Psend_init", "MPI_Precv_init"],
            ),
            Pool::of("local reductions", 200).named(
                "collective",
                "MPI_Reduce_local",
                &["MPI_Reduce_local", "MPI_Op_create"],
            ),
        ],
        operations(&flows).into_iter().flat_map(collective).collect(),
        alone.into(),
        window.clone().with("call", "MPI_Put").for_each("window", "window", &windows::KINDS, companions),
        window.clone().with("call", "MPI_Get").for_each(
            "window",
            "synchronization",
            &windows::SYNCHRONIZATIONS,
            companions,
        ),
        window.for_each("one-sided", "call", &one_sided::CALLS, companions),
        file.for_each("file", "call", &Vec::from_iter(file_calls.iter().map(String::as_str)), companions),
        large.into(),
        vec![Pool { is_slow: true, ..race.named("file", "concurrent-writes", &["MPI_File_write_at"]) }],
        representations.into(),
        sessions.map(in_session).into(),
    ]
    .concat()
}
