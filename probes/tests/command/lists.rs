//! `--symbols-from`.

use crate::mock::Mock;

#[test]
fn a_list_as_people_save_it_gives_what_the_options_give() {
    let mock = Mock::with(["MPI_Put", "MPIX_Own"]);
    let expected = mock.report(&["--symbol=MPI_Put", "--symbol=MPIX_Own", "--symbol=MPIX_None"]);
    for text in [
        "MPI_Put\nMPIX_Own\nMPIX_None\n",
        "\u{feff}# What we need\r\n\r\nMPI_Put  # one-sided\r\nMPIX_Own\r\n\tMPIX_None",
        "# Old line ends\rMPI_Put\rMPIX_Own\rMPIX_None\r",
        "\"MPI_Put\", MPIX_Own;MPIX_None MPI_Put",
    ] {
        assert_eq!(mock.report(&["--symbols-from", &mock.sandbox.write("list", text)]), expected, "{text:?}");
    }
}

#[test]
fn what_is_no_list_of_names_is_refused_with_its_place() {
    let mock = Mock::with(["MPI_Put"]);
    for (text, cause) in [
        ("Symbols that we need\nMPI_Put", "line 1: \"Symbols\" is no name of MPI"),
        ("MPI_Put\r\nMPI_Get()", "line 2: \"MPI_Get()\" is not a C identifier"),
        ("mpi_put", "write `mpi_put` as `MPI_Put`"),
    ] {
        mock.probe(&[], &["--symbols-from", &mock.sandbox.write("list", text)]).ends(2, &[cause]);
    }
}
