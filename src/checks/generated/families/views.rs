//! The scratch file: opening it, and where each rank's data lies in it.

use crate::checks::generated::case::Case;
use crate::checks::generated::communicator::Communicator;
use crate::checks::generated::data::{Block, Memory};
use crate::checks::generated::datatype::{self, Datatype};
use crate::checks::generated::program::{Arg, CType, Var};

/// Sets of hints. The small buffers make a file of modest size take many rounds.
const HINTS: [(&str, &[(&str, &str)]); 3] = [
    ("none", &[]),
    (
        "for small buffers",
        &[("cb_buffer_size", "8192"), ("ind_rd_buffer_size", "8192"), ("ind_wr_buffer_size", "8192")],
    ),
    (
        "for collective buffering",
        &[("collective_buffering", "true"), ("romio_cb_read", "enable"), ("romio_cb_write", "enable")],
    ),
];

pub fn open(case: &mut Case, comm: &Communicator, mode: &'static str) -> Var {
    let (members, file, info) = (comm.members(), CType::File.var("file"), CType::Info.var("hints"));
    let (_, hints) = case.draw.pick("hints", 40, &HINTS, |hints| hints.0);
    if !hints.is_empty() {
        case.on(&members, c!(MPI_Info_create(info.address())));
        hints.iter().for_each(|&(key, value)| {
            case.on(&members, c!(MPI_Info_set(info, Arg::Text(key), Arg::Text(value))))
        });
        case.at_end(&members, c!(MPI_Info_free(info.address())));
    }
    let info = if hints.is_empty() { "MPI_INFO_NULL".into() } else { Arg::from(info) };
    case.barrier();
    case.on(&members, c!(MPI_File_open(comm.handle, "scratch", mode, info, file.address())));
    file
}

pub fn close(case: &mut Case, comm: &Communicator, file: &Var) {
    case.on(&comm.members(), c!(MPI_File_close(file.address())));
    case.barrier();
}

/// A filetype that leaves room after each tile for so many others.
pub fn interleaved(case: &mut Case, tile: &Datatype, others: usize) -> Datatype {
    let (lb, extent) = (0, (1 + others as i64) * (tile.lb + tile.extent));
    let handle = datatype::derive(case, "view", "MPI_Type_create_resized", &args![tile.handle, lb, extent]);
    let mut view = tile.clone();
    (view.handle, view.lb, view.extent) = (handle.into(), lb, extent);
    view
}

/// Rank 0's copy of what the file holds. `None` if that is too much.
pub fn image(case: &mut Case, length: i64) -> Option<Memory> {
    Memory::of_length(case, "image", &[0], length)
}

impl Block {
    /// Where a unit ends. The displacements of a filetype rise, so these do too.
    pub fn end_of_unit(&self, unit: i64) -> i64 {
        let Datatype { places, extent, .. } = &self.datatype;
        let (tile, place) = (unit / self.datatype.units(), places[(unit % self.datatype.units()) as usize]);
        self.offset + tile * extent + place + self.datatype.unit_size()
    }

    /// As many units from a later one on.
    pub fn shifted(&self, units: i64) -> Self {
        let mut shifted = self.clone();
        let places =
            (units..units + self.datatype.units()).map(|it| self.end_of_unit(it) - self.datatype.unit_size());
        (shifted.offset, shifted.datatype.places) = (0, places.collect());
        shifted
    }

    /// How many of its units a file of this length holds.
    pub fn units_within(&self, length: i64) -> i64 {
        let (mut low, mut high) = (0, self.units);
        while low < high {
            let middle = (low + high) / 2;
            (low, high) = if self.end_of_unit(middle) <= length { (middle + 1, high) } else { (low, middle) };
        }
        low
    }
}
