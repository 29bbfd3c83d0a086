//! Checks that are no validated benchmark fail when the library is made to misbehave. Those that real libraries
//! fail are covered by `check`.

use crate::harness::{Job, library};

/// Checks, and a shim with the settings that must make each of them find wrong data.
#[rustfmt::skip]
const FAULTS: &[(&str, &str, &str)] = &[
    ("buffers hybrid partitioned windows/*/counter windows/*/lone-exposer sessions/communicator \
      communicators/idup-with-info communicators/intercomm-from-groups",
     "damage", "RECEIVED='byte 0'"),
    ("windows/*/odd-sizes", "damage", "SENT='last byte'"),
    // Only the second of two splits, since they are compared with each other.
    ("communicators/hardware-guided", "damage", "RECEIVED='byte 0' ONLY=1"),
    ("communicators/resource-guided", "damage", "RECEIVED='byte 0' ONLY=1"),
    ("communicators/hardware-unguided", "misbehave", "FAULT='no split' CALL=MPI_Comm_split_type"),
    ("info isendrecv/replace queries/status-fields queries/value-index errors sessions/process-sets external32",
     "misbehave",
     "FAULT=skipped CALL=MPI_Info_get_string,MPI_Info_create_env,MPI_Get_hw_resource_info,MPI_Isendrecv_replace,\
      MPI_Status_set_tag,MPI_Type_get_value_index,MPI_Remove_error_string,MPI_Remove_error_code,\
      MPI_Remove_error_class,MPI_Session_get_num_psets,MPI_Pack_external"),
    ("large-count/datatype large-count/status queries/many-requests",
     "misbehave", "FAULT='wrong answer 2' CALL=MPI_Type_get_extent_c,MPI_Get_count_c,MPI_Request_get_status_some"),
];

#[test]
fn an_injected_fault_turns_each_verdict_into_wrong_data() {
    for (checks, shim, settings) in FAULTS {
        let outcome =
            Job::alone(&format!("check {checks} --format json")).shim(shim).settings(settings).run();
        for check in outcome.json()["checks"].as_array().unwrap() {
            let mut symbols = check["symbols"].as_array().unwrap().iter().map(|it| it.as_str().unwrap());
            let expected = if symbols.any(library::lacks) { "absent" } else { "wrong-data" };
            assert_eq!(check["verdict"], expected, "{check} with {settings}");
        }
    }
}
