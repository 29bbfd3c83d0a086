use proptest::prelude::*;

use super::parse;
use crate::seeded::cases;

/// Each limit as `BENCHMARK SIZE FILTERS: BOUNDS`, or the error.
fn read(text: &str) -> Result<Vec<String>, String> {
    let describe = |limit: &super::Limit| {
        let filters = Vec::from_iter(limit.filters.iter().map(ToString::to_string)).join(" ");
        let bounds = Vec::from_iter(limit.bounds.iter().map(ToString::to_string)).join(", ");
        format!("{} {:?} {filters}: {bounds}", limit.benchmark, limit.size)
    };
    parse::limits(text).map(|limits| limits.iter().map(describe).collect()).map_err(|error| error.to_string())
}

#[test]
fn limits_on_rows_and_on_links_share_a_file() {
    let text = "[[limit]]\nbenchmark = 'allreduce'\nsize = 8\nnodes = 64\nmax = '12 us'\n\n\
                [links]\nsize = '1M'\nbandwidth = '180 Gbit/s'\nlatency = 2.5";
    let expected = [
        "allreduce Some(8) nodes = 64: at most 12 us",
        "links Some(1048576) : at least 22500 MB/s, at most 2.5 us",
    ];
    assert_eq!(read(text).unwrap(), expected);
}

#[test]
fn other_spellings_mean_the_same() {
    for text in [
        "[[limit]]\nbenchmark = 'bw'\nsize = '4M'\nmin = '20000 MB/s'",
        "# Contract\r\n\r\n[[Limits]]\r\nName = \"OSU_BW\"\r\nSize = \"4 MiB\"\r\nAt-Least = \"20GB/s\"\r\n",
        "[limit]\nbenchmark = 'bw'\nsize = 4_194_304\nunit = 'gbit/s'\nmin = 160",
        "limit = [{benchmark = 'bw', size = '2^22', bandwidth = 2e4}]",
    ] {
        assert_eq!(read(text).unwrap(), ["bw Some(4194304) : at least 20000 MB/s"], "{text}");
    }
}

#[test]
fn a_mistake_is_named_with_its_line() {
    for (line, cause) in [
        ("min = '20 Gb/s'", "line 3: \"Gb/s\" may mean bits or bytes"),
        ("min = '20,000 MB/s'", "line 3: \"20,000 MB/s\" is not an amount"),
        ("min = -1", "line 3: \"-1\" is not an amount"),
        ("min = nan", "line 3: "),
        ("min = 20 GB/s", "line 3: not TOML"),
        ("min = [1, 2]", "line 3: min takes one number"),
        ("mni = 1", "line 3: unknown key \"mni\""),
        ("size = '4X'", "line 3: \"4X\" is not a size"),
        ("size = '2^64'", "line 3: \"2^64\" is too large a size"),
        ("name = 'latency'", "line 3: the limit already has its name"),
        ("latency = '2 MB/s'", "line 3: the bound is given both as a time and as a bandwidth"),
        ("size = 8", "line 1: the limit has neither min nor max"),
        ("min = 2\nmax = 1", "line 1: the limit has its min above its max"),
    ] {
        let error = read(&format!("[[limit]]\nbenchmark = 'bw'\n{line}")).unwrap_err();
        assert!(error.starts_with(cause), "{error}");
    }
    assert!(read("# nothing yet\n").unwrap_err().starts_with("the file has no limit"));
}

proptest! {
    #![proptest_config(cases(300))]

    #[test]
    fn a_bound_and_a_size_keep_their_values(thousandths in 0..10_000_000u32, kib in 0..1u64 << 30) {
        let text = format!("[[limit]]\nbenchmark = 'x'\nsize = '{kib}K'\nmax = '{} ms'", f64::from(thousandths) / 1e3);
        prop_assert_eq!(read(&text).unwrap(), [format!("x Some({}) : at most {thousandths} us", kib << 10)]);
    }

    #[test]
    fn any_value_gives_a_limit_or_names_a_line(key in "size|min|unit|ranks", value in "[-0-9.eE^µkKMGb/s _]{0,12}") {
        match read(&format!("[[limit]]\nbenchmark = 'x'\nmax = 1\n{key} = '{value}'")) {
            Ok(limits) => prop_assert_eq!(limits.len(), 1),
            Err(error) => prop_assert!(error.starts_with("line "), "{}", error),
        }
    }
}
