//! Checks of calls that no benchmark makes. The calls themselves are in `mpi::exercises`.

use std::ffi::{c_int, c_long};

use super::{Check, Launch, PLAIN_START};
use crate::error::Result;
use crate::mpi::exercises::{buffered, communicators, datatypes, hybrid, local, requests, sessions};
use crate::mpi::{Comm, Element, Runtime, Startup, Threads};

/// A name, the symbols under test separated by spaces, and the exercise.
type Row<Subject> = (&'static str, &'static str, fn(&Subject) -> Result<()>);

#[rustfmt::skip]
const IN_THE_WORLD: &[Row<Comm>] = &[
    ("isendrecv/status", "MPI_Isendrecv", requests::isendrecv_status),
    ("isendrecv/replace", "MPI_Isendrecv_replace", requests::isendrecv_replace),
    ("large-count/datatype", "MPI_Type_contiguous_c MPI_Type_size_c MPI_Type_get_extent_c", datatypes::counts_past_int),
    ("large-count/status", "MPI_Status_set_elements_c MPI_Get_count_c MPI_Get_elements_c", datatypes::status_past_int),
    ("info/get-string", "MPI_Info_get_string", local::info_string),
    ("info/create-env", "MPI_Info_create_env", local::info_from_environment),
    ("info/hardware", "MPI_Get_hw_resource_info", local::info_on_hardware),
    ("communicators/idup-with-info", "MPI_Comm_idup_with_info", communicators::duplicate_with_info),
    ("communicators/intercomm-from-groups", "MPI_Intercomm_create_from_groups", communicators::intercommunicator),
    ("communicators/hardware-guided", "MPI_COMM_TYPE_HW_GUIDED", communicators::hardware_guided),
    ("communicators/hardware-unguided", "MPI_COMM_TYPE_HW_UNGUIDED", communicators::hardware_unguided),
    ("communicators/resource-guided", "MPI_COMM_TYPE_RESOURCE_GUIDED", communicators::resource_guided),
    ("buffers/automatic", "MPI_BUFFER_AUTOMATIC MPI_Buffer_flush MPI_Buffer_iflush", buffered::automatic),
    ("buffers/communicator",
     "MPI_Comm_attach_buffer MPI_Comm_flush_buffer MPI_Comm_iflush_buffer MPI_Comm_detach_buffer",
     buffered::on_communicator),
    ("queries/status-fields",
     "MPI_Status_set_source MPI_Status_set_tag MPI_Status_set_error \
      MPI_Status_get_source MPI_Status_get_tag MPI_Status_get_error",
     local::status_fields),
    ("queries/many-requests",
     "MPI_Request_get_status_all MPI_Request_get_status_any MPI_Request_get_status_some",
     requests::statuses_of_many),
    ("queries/value-index", "MPI_Type_get_value_index", datatypes::value_index),
    ("errors/removal", "MPI_Remove_error_string MPI_Remove_error_code MPI_Remove_error_class", local::error_removal),
];

const SESSION: Launch = Launch::Own(Startup { session: true, ..Startup::PLAIN });

const fn world(threads: Threads) -> Launch {
    Launch::Own(Startup { threads, ..Startup::PLAIN })
}

#[rustfmt::skip]
const IN_OWN_LAUNCH: &[(Launch, Row<Runtime>)] = &[
    (world(Threads::Single), (PLAIN_START, "MPI_Init MPI_Finalize", |runtime| runtime.world().meet())),
    (SESSION, ("sessions/communicator",
               "MPI_Session_init MPI_Group_from_session_pset MPI_Comm_create_from_group MPI_Session_finalize",
               sessions::communicators)),
    (SESSION, ("sessions/process-sets",
               "MPI_Session_get_num_psets MPI_Session_get_nth_pset MPI_Session_get_pset_info",
               sessions::process_sets)),
    (Launch::SecondSession, ("sessions/second", "MPI_Session_init", sessions::communicators)),
    (SESSION, ("buffers/session",
               "MPI_Session_attach_buffer MPI_Session_flush_buffer MPI_Session_iflush_buffer MPI_Session_detach_buffer",
               buffered::on_session)),
    (world(Threads::Funneled), ("hybrid/funneled", "MPI_Init_thread MPI_Get",
                                |runtime| hybrid::fetch_for_workers(runtime, Threads::Funneled))),
    (world(Threads::Multiple), ("hybrid/multiple", "MPI_Init_thread MPI_Get",
                                |runtime| hybrid::fetch_for_workers(runtime, Threads::Multiple))),
];

/// external32 is big-endian, with IEEE floats and a long of four bytes.
fn external32() -> impl Iterator<Item = Check> {
    let (whole, real) = (-0x0102_0304_i32, -std::f64::consts::PI);
    let values: [(&str, &'static Element, Vec<u8>, Vec<u8>); 4] = [
        ("int", Element::INT, c_int::to_ne_bytes(whole).into(), whole.to_be_bytes().into()),
        ("long", Element::LONG, c_long::from(whole).to_ne_bytes().into(), whole.to_be_bytes().into()),
        ("float", Element::FLOAT, (real as f32).to_ne_bytes().into(), (real as f32).to_be_bytes().into()),
        ("double", Element::DOUBLE, real.to_ne_bytes().into(), real.to_be_bytes().into()),
    ];
    values.into_iter().map(|(name, element, native, packed)| {
        let symbols = ["MPI_Pack_external", "MPI_Pack_external_size"];
        Check::new(format!("external32/{name}"), &symbols, move |_| {
            datatypes::external32(element, &native, &packed)
        })
    })
}

pub fn all() -> Vec<Check> {
    let split = |symbols: &'static str| symbols.split_whitespace().collect::<Vec<_>>();
    let in_world = IN_THE_WORLD
        .iter()
        .map(|&(name, symbols, body)| Check::new(name, &split(symbols), move |job| body(job.world())));
    let in_own_launch = IN_OWN_LAUNCH.iter().map(|&(launch, (name, symbols, body))| {
        Check::new(name, &split(symbols), move |job| body(job.runtime)).launched(launch)
    });
    in_world.chain(in_own_launch).chain(external32()).collect()
}
