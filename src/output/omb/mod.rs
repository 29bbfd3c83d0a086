//! OMB 7.5's stdout, to the byte. Scripts parse it, so nothing may be added.

mod columns;
mod counts;
mod varied_window;

use columns::Layout;
pub use counts::counts_table;

use super::stdout::{Columns, print};
use super::validation;
use crate::benchmarks::{
    Case, CaseValidation, Choices, Event, Listener, Plan, Preamble, Repetition, Setting,
};
use crate::device;
use crate::error::{Result, log};
use crate::mpi::Element;
use mpimark_results::{Row, Status};

/// The release whose output this is.
pub const VERSION: &str = "v7.5";

pub struct OmbWriter {
    columns: Columns,
    ranks: usize,
    /// The rows of this section so far, kept for the table that varies the window.
    section: Vec<Row>,
}

impl OmbWriter {
    pub fn new(columns: Columns) -> Self {
        Self { columns, ranks: 0, section: Vec::new() }
    }

    fn begin(&mut self, plan: &Plan, Preamble { ranks, pairs, topology }: Preamble) -> String {
        self.ranks = ranks;
        let (title, [senders, receivers]) = (title(plan), plan.choices.helpers);
        let takes = |setting| plan.benchmark.takes(setting);
        match plan.benchmark.repetition {
            Repetition::OncePerLaunch => title,
            Repetition::Never => format!("{title}This is a test with {ranks} processes\n"),
            _ if takes(Setting::OneSided) => String::new(),
            _ if takes(Setting::Threads) => {
                format!(
                    "# Number of Sender threads: {senders} \n# Number of Receiver threads: {receivers}\n\n{title}"
                )
            }
            _ if takes(Setting::Children) => format!(
                "# Number of forked processes in sender: {senders}\n\
                 # Number of forked processes in receiver: {receivers}\n\n{title}"
            ),
            _ if plan.settings.vary_window => format!(
                "{title}# [ pairs: {pairs} ] [ window size: varied ]\n\n# Uni-directional Bandwidth (MB/sec)\n"
            ),
            _ if takes(Setting::Pairs) => {
                format!("{title}# [ pairs: {pairs} ] [ window size: {} ]\n", plan.settings.window)
            }
            _ => {
                let formula = "# Overall = Coll. Init + Compute + MPI_Test + MPI_Wait\n\n";
                let topology = topology.map(describe_topology).unwrap_or_default();
                format!("{topology}\n{title}{}", if takes(Setting::TestCalls) { formula } else { "" })
            }
        }
    }

    fn section(&mut self, plan: &Plan, case: Case) -> String {
        self.section.clear();
        let (benchmark, mut text) = (plan.benchmark, String::new());
        if !benchmark.is_iterated() {
            return text;
        }
        if benchmark.takes(Setting::OneSided) {
            let Choices { window_kind, synchronization, .. } = plan.choices;
            let (creation, synchronization) = (window_kind.symbols()[0], synchronization.title());
            text += &format!(
                "{}# Window creation: {creation}\n# Synchronization: {synchronization}\n",
                title(plan)
            );
        }
        let is_implied = benchmark.name == "get_acc_latency" && plan.settings.types.items.is_empty();
        if benchmark.moves_data() && !is_implied {
            text += &format!("# Datatype: {}.\n", type_name(plan, case));
        }
        if let Some(op) = case.op.filter(|_| !plan.settings.ops.items.is_empty()) {
            text += &format!("# Operation: {}.\n", op.name());
        }
        text + &if plan.settings.vary_window {
            varied_window::heading(plan)
        } else {
            Layout::new(plan, self.columns).heading()
        }
    }

    fn row(&mut self, plan: &Plan, row: &Row) -> String {
        let mut text = match (plan.benchmark.repetition, row.ranks) {
            _ if row.status == Status::Skipped => String::new(),
            (Repetition::OncePerLaunch, Some(ranks)) => {
                let [min, max, mean] =
                    [ranks.fastest, ranks.slowest, row.mean.unwrap_or(0.0)].map(|us| (us / 1e3) as u64);
                format!("nprocs: {}, min: {min} ms, max: {max} ms, avg: {mean} ms\n", self.ranks)
            }
            _ if plan.settings.vary_window => {
                self.section.push(row.clone());
                varied_window::bandwidth_line(plan, &self.section)
            }
            _ => Layout::new(plan, self.columns).row(row),
        };
        if row.status == Status::Failed {
            let program = std::env::args_os().next().unwrap_or_default();
            text += &format!(
                "DATA VALIDATION ERROR: {} exited with status 1 on message size {}.\n",
                program.display(),
                row.key.size.unwrap_or(0)
            );
        }
        text
    }
}

fn title(plan: &Plan) -> String {
    // The mark follows the second word: `MPI`, or the name of a one-sided call.
    let mut words: Vec<String> = plan.benchmark.title().split(' ').map(str::to_owned).collect();
    if let Some(gpu) = plan.memory().and(device::in_use()) {
        words[1] += &format!("-{}", gpu.api().flag().to_uppercase());
    }
    format!("# {} {VERSION}\n", words.join(" "))
}

fn describe_topology((sides, seconds): (&[usize], f64)) -> String {
    let listed: String = sides.iter().map(|side| format!("{side} ")).collect();
    let grid = if sides.is_empty() { String::new() } else { format!("Dimensions size = {listed}\n") };
    format!("{grid}Time took to create topology graph:{:.2} us.\n", seconds * 1e6)
}

/// OMB calls the bytes of its accumulates `MPI_CHAR`, though only `MPI_SIGNED_CHAR` can be summed.
fn type_name(plan: &Plan, case: Case) -> &'static str {
    let stands_in =
        case.element == Element::SIGNED_CHAR && !plan.settings.types.items.contains(&case.element);
    if stands_in && plan.benchmark.takes(Setting::OneSided) { Element::CHAR.name } else { case.element.name }
}

/// The block for each rank that ends a validated one-sided run.
fn one_sided_summary(plan: &Plan, validated: &[CaseValidation]) -> String {
    if !plan.benchmark.takes(Setting::OneSided) || !plan.validates() {
        return String::new();
    }
    let call = plan.benchmark.traffic.carriers().concat();
    let origin_only_sends = match &*plan.benchmark.name {
        "put_latency" | "acc_latency" => !plan.choices.synchronization.is_active(),
        name => name == "put_bw",
    };
    let block = |rank: usize| {
        let (mut text, mut failures) = (String::new(), 0);
        for entry in validated.iter().filter(|entry| entry.mismatches.iter().any(|found| found.rank == rank))
        {
            let what = entry.case.op.map_or(&*call, |op| op.name());
            text += &format!("FAILED: {what} on {} failed data validation.\n", type_name(plan, entry.case));
            failures += 1;
        }
        let (tested, receives) = (validated.len(), rank == 1 || !origin_only_sends);
        text += &match failures {
            0 if receives => {
                format!("PASSED: All {tested} combinations of ops and datatypes tested passed.\n")
            }
            0 => "SKIPPED: No validations were performed!\n".into(),
            _ => format!(
                "FAILED: {failures} of the {tested} combinations of ops and datatypes tested failed.\n"
            ),
        };
        let rule = "-".repeat(43);
        format!("{rule}\nAtomic Data Validation results for Rank={rank}:\n{text}{rule}\n")
    };
    block(0) + &block(1)
}

impl Listener for OmbWriter {
    fn on_event(&mut self, plan: &Plan, event: Event) -> Result<()> {
        print(&match event {
            Event::Begin(preamble) => self.begin(plan, preamble),
            Event::Section(case) => self.section(plan, case),
            Event::Row(row) => self.row(plan, row),
            Event::SectionEnd if plan.settings.vary_window && self.columns.message_rate => {
                varied_window::rate_table(plan, &self.section)
            }
            Event::Counts(..) | Event::SectionEnd => String::new(),
            Event::End(validated) => {
                if let Some(table) = validation::table(plan, validated).filter(|_| plan.cases.ops.len() > 1) {
                    log(format_args!("validation by type and operation:{}", table.trim_end()));
                }
                one_sided_summary(plan, validated)
            }
        })
    }
}
