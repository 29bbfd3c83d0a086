//! The pool of windows, and of the epochs in which they are accessed.

use crate::checks::generated::case::Case;
use crate::checks::generated::communicator::Communicator;
use crate::checks::generated::data::{Block, Memory};
use crate::checks::generated::program::{Arg, CType, Var};

pub const KINDS: [&str; 4] =
    ["MPI_Win_create", "MPI_Win_allocate", "MPI_Win_create_dynamic", "MPI_Win_allocate_shared"];
pub const SYNCHRONIZATIONS: [&str; 4] =
    ["MPI_Win_fence", "MPI_Win_lock", "MPI_Win_lock_all", "MPI_Win_start"];
const FLUSHES: [&str; 5] =
    ["none", "MPI_Win_flush", "MPI_Win_flush_local", "MPI_Win_flush_all", "MPI_Win_flush_local_all"];

/// A window in which each member has room for a block, and an epoch from some origins to one target.
pub struct Window<'a> {
    pub handle: Var,
    pub memory: Memory,
    /// Of the target's block.
    pub displacement: Arg,
    comm: &'a Communicator,
    origins: Vec<usize>,
    target: usize,
    synchronization: &'static str,
}

impl<'a> Window<'a> {
    pub fn draw(
        case: &mut Case,
        comm: &'a Communicator,
        block: &Block,
        origins: &[usize],
        target: usize,
        must_be_passive: bool,
    ) -> Option<Self> {
        let (members, kind, handle) =
            (comm.members(), case.draw.name("window", 75, &KINDS), CType::Win.var("win"));
        let mut memory = Memory::plan("window", &members, std::slice::from_ref(block))?;
        // The parts of a shared window lie end to end, and the next rank's must stay aligned.
        let excess = if kind.ends_with("shared") { 16 } else { 12 };
        memory.bytes += if case.draw.flag("odd size", 30) { excess } else { 0 };
        let unit = if kind.ends_with("dynamic") {
            1
        } else {
            case.draw.degree("displacement unit", 40, &[1, 8, 64])
        };
        let (pointer, rest) = (&memory.pointer, args!["MPI_INFO_NULL", comm.handle]);
        let mut displacement = Arg::from(memory.origin / unit);
        if kind.contains("allocate") {
            if kind.ends_with("shared") && !case.setting.is_on_one_host {
                return None;
            }
            case.on(&members, c!([kind](memory.bytes, unit, rest, pointer.address(), handle.address())));
        } else {
            // Only on this memory must locks work.
            case.on(&members, c!(MPI_Alloc_mem(memory.bytes, "MPI_INFO_NULL", pointer.address())));
            case.at_end(&members, c!(MPI_Free_mem(pointer)));
            let exposed =
                if kind.ends_with("dynamic") { Vec::new() } else { args![pointer, memory.bytes, unit] };
            case.on(&members, c!([kind](exposed, rest, handle.address())));
        }
        case.at_end(&members, c!(MPI_Win_free(handle.address())));
        case.on(&members, c!(MPI_Win_set_errhandler(handle, "MPI_ERRORS_RETURN")));
        if kind.ends_with("dynamic") {
            let address = CType::Aint.var("displacement");
            case.on(&members, c!(MPI_Win_attach(handle, pointer, memory.bytes)));
            case.at_end(&members, c!(MPI_Win_detach(handle, pointer)));
            case.on(&members, c!(MPI_Get_address(memory.at(0), address.address())));
            case.on(
                &members,
                c!(MPI_Bcast(address.address(), 1, "MPI_AINT", comm.rank(target), comm.handle)),
            );
            displacement = address.into();
        }
        let synchronization = match case.draw.name("synchronization", 75, &SYNCHRONIZATIONS) {
            "MPI_Win_fence" | "MPI_Win_start" if must_be_passive => "MPI_Win_lock",
            drawn => drawn,
        };
        Some(Self { handle, memory, displacement, comm, origins: origins.into(), target, synchronization })
    }

    fn is_passive(&self) -> bool {
        self.synchronization.contains("lock")
    }

    /// Has the members load and store in their own memory, with a barrier after it.
    pub fn locally(&self, case: &mut Case, access: impl FnOnce(&mut Case)) {
        let lockers = if self.is_passive() { self.comm.members() } else { Vec::new() };
        for (rank, &member) in lockers.iter().enumerate() {
            case.on(&[member], c!(MPI_Win_lock("MPI_LOCK_EXCLUSIVE", rank, 0, self.handle)));
        }
        access(case);
        for (rank, &member) in lockers.iter().enumerate() {
            case.on(&[member], c!(MPI_Win_unlock(rank, self.handle)));
        }
        case.barrier();
    }

    /// `access` makes the calls, and says whether it has seen them complete at the origin. `finish` is called as
    /// soon as they are.
    pub fn epoch(&self, case: &mut Case, access: impl FnOnce(&mut Case) -> bool, finish: impl Fn(&mut Case)) {
        let Self { handle, origins, .. } = self;
        let (members, target) = (self.comm.members(), self.comm.rank(self.target));
        let mut assertion =
            |name| if case.draw.flag("assertions", 30) { Arg::Constant(name) } else { 0.into() };
        let closing = match self.synchronization {
            "MPI_Win_fence" => {
                let [first, last] = ["MPI_MODE_NOPRECEDE", "MPI_MODE_NOSUCCEED"].map(assertion);
                case.on(&members, c!(MPI_Win_fence(first, handle)));
                vec![(members, c!(MPI_Win_fence(last, handle)))]
            }
            "MPI_Win_lock_all" => {
                let assertion = assertion("MPI_MODE_NOCHECK");
                case.on(origins, c!(MPI_Win_lock_all(assertion, handle)));
                vec![(origins.clone(), c!(MPI_Win_unlock_all(handle)))]
            }
            "MPI_Win_lock" => {
                let lock = case.draw.name("lock", 50, &["MPI_LOCK_EXCLUSIVE", "MPI_LOCK_SHARED"]);
                case.on(origins, c!(MPI_Win_lock(lock, target, 0, handle)));
                vec![(origins.clone(), c!(MPI_Win_unlock(target, handle)))]
            }
            _ => {
                for (call, ranks, partners) in [
                    ("MPI_Win_post", &[self.target][..], &origins[..]),
                    ("MPI_Win_start", origins, &[self.target]),
                ] {
                    let group = self.comm.make_group(case, "partners", ranks, partners);
                    case.on(ranks, c!([call](group, 0, handle)));
                    case.on(ranks, c!(MPI_Group_free(group.address())));
                }
                vec![
                    (origins.clone(), c!(MPI_Win_complete(handle))),
                    (vec![self.target], c!(MPI_Win_wait(handle))),
                ]
            }
        };
        let mut is_complete = access(case);
        let flush = if self.is_passive() { case.draw.name("flush", 50, &FLUSHES) } else { "none" };
        if flush != "none" {
            case.on(origins, c!([flush]((!flush.ends_with("all")).then_some(target), handle)));
            is_complete = true;
        }
        if is_complete {
            finish(case);
        }
        closing.into_iter().for_each(|(ranks, call)| case.on(&ranks, call));
        if !is_complete {
            finish(case);
        }
        case.barrier();
    }
}
