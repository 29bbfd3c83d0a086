//! OMB 7.5's stdout, to the byte. Scripts parse it, so nothing may be added.

mod columns;
mod varied_window;

use columns::Layout;

use super::{Columns, print, verdicts};
use crate::benchmarks::one_sided::Call;
use crate::benchmarks::{Case, CaseVerdict, Event, Family, Listener, Plan, Preamble};
use crate::error::{Result, tell};
use crate::mpi::Element;
use crate::results::{Row, Status};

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
        let (title, [senders, receivers]) = (title(plan), plan.helpers());
        match plan.family() {
            Family::Init => title,
            Family::Hello => format!("{title}This is a test with {ranks} processes\n"),
            Family::OneSided(_) => String::new(),
            Family::Threaded => {
                format!(
                    "# Number of Sender threads: {senders} \n# Number of Receiver threads: {receivers}\n\n{title}"
                )
            }
            Family::Forked => format!(
                "# Number of forked processes in sender: {senders}\n\
                 # Number of forked processes in receiver: {receivers}\n\n{title}"
            ),
            _ if plan.varies_window() => format!(
                "{title}# [ pairs: {pairs} ] [ window size: varied ]\n\n# Uni-directional Bandwidth (MB/sec)\n"
            ),
            family if family.is_multi_pair_stream() => {
                format!("{title}# [ pairs: {pairs} ] [ window size: {} ]\n", plan.settings.window)
            }
            family => {
                let formula = "# Overall = Coll. Init + Compute + MPI_Test + MPI_Wait\n\n";
                let topology = topology.map(describe_topology).unwrap_or_default();
                format!("{topology}\n{title}{}", if family.is_nonblocking() { formula } else { "" })
            }
        }
    }

    fn section(&mut self, plan: &Plan, case: Case) -> String {
        self.section.clear();
        let (call, mut text) = (plan.family().one_sided().map(|one_sided| one_sided.call), String::new());
        if call.is_some() {
            let (creation, synchronization) =
                (plan.window_kind().symbols()[0], plan.synchronization().title());
            text += &format!(
                "{}# Window creation: {creation}\n# Synchronization: {synchronization}\n",
                title(plan)
            );
        }
        let is_implied = call == Some(Call::GetAccumulate) && plan.settings.types.items.is_empty();
        if plan.family().moves_data() && !is_implied {
            text += &format!("# Datatype: {}.\n", type_name(plan, case));
        }
        if let Some(op) = case.op.filter(|_| !plan.settings.ops.items.is_empty()) {
            text += &format!("# Operation: {}.\n", op.name());
        }
        text + &if plan.varies_window() {
            varied_window::heading(plan)
        } else {
            Layout::new(plan, self.columns).heading()
        }
    }

    fn row(&mut self, plan: &Plan, row: &Row) -> String {
        let mut text = match (plan.family(), row.ranks) {
            _ if row.status == Status::Skipped => String::new(),
            (Family::Init, Some(ranks)) => {
                let [min, max, mean] =
                    [ranks.fastest, ranks.slowest, row.mean.unwrap_or(0.0)].map(|us| (us / 1e3) as u64);
                format!("nprocs: {}, min: {min} ms, max: {max} ms, avg: {mean} ms\n", self.ranks)
            }
            _ if plan.varies_window() => {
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
                row.size.unwrap_or(0)
            );
        }
        text
    }
}

fn title(plan: &Plan) -> String {
    // The mark follows the second word: `MPI`, or the name of a one-sided call.
    let mut words: Vec<String> = plan.benchmark.title.split(' ').map(str::to_owned).collect();
    if plan.memory().is_some() {
        words[1] += "-CUDA";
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
    if stands_in && plan.family().one_sided().is_some() { Element::CHAR.name } else { case.element.name }
}

/// The block for each rank that ends a validated one-sided run.
fn one_sided_summary(plan: &Plan, verdicts: &[CaseVerdict]) -> String {
    let Some(kind) = plan.family().one_sided().filter(|_| plan.validates()) else { return String::new() };
    let block = |rank: usize| {
        let (mut text, mut failures) = (String::new(), 0);
        for verdict in
            verdicts.iter().filter(|verdict| verdict.mismatches.iter().any(|found| found.rank == rank))
        {
            let what = verdict.case.op.map_or(kind.call.symbol(), |op| op.name());
            text += &format!("FAILED: {what} on {} failed data validation.\n", type_name(plan, verdict.case));
            failures += 1;
        }
        let (tested, receives) =
            (verdicts.len(), rank == 1 || kind.call.fetches() || kind.is_mutual(plan.synchronization()));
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
    fn hear(&mut self, plan: &Plan, event: Event) -> Result<()> {
        print(&match event {
            Event::Begin(preamble) => self.begin(plan, preamble),
            Event::Section(case) => self.section(plan, case),
            Event::Row(row) => self.row(plan, row),
            Event::SectionEnd if plan.varies_window() && self.columns.message_rate => {
                varied_window::rate_table(plan, &self.section)
            }
            Event::SectionEnd => String::new(),
            Event::End(verdicts) => {
                if let Some(table) = verdicts::table(plan, verdicts).filter(|_| plan.cases.ops.len() > 1) {
                    tell(format_args!("validation by type and operation:{}", table.trim_end()));
                }
                one_sided_summary(plan, verdicts)
            }
        })
    }
}
