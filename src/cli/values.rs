//! The values of flags. Each parser's error says what it expects.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;

use crate::benchmarks::{Accelerator, Choice, Derived, Sizes, Topology, Validation, limits};
use crate::device::{Api, Place, Wanted};
use crate::mpi::collective::Root;
use crate::output::Graphs;

pub type Parsed<T> = Result<T, String>;

pub fn number<T: FromStr + PartialOrd + Display>(text: &str, range: RangeInclusive<T>) -> Parsed<T> {
    let number = text.trim().parse().ok().filter(|number| range.contains(number));
    number.ok_or_else(|| format!("expected a number from {} to {}, not {text:?}", range.start(), range.end()))
}

pub fn named<T: Copy>(text: &str, choices: &[(&str, T)]) -> Parsed<T> {
    let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(text.trim()));
    found.map(|&(_, value)| value).ok_or_else(|| format!("expected one of {}", names(choices)))
}

pub fn names<T>(choices: &[(&str, T)]) -> String {
    choices.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ")
}

pub fn bytes(text: &str) -> Parsed<usize> {
    let bytes = mpimark_results::parse_size(text)?;
    let within = usize::try_from(bytes).ok().filter(|&bytes| bytes <= limits::SIZE);
    within.ok_or_else(|| format!("{text} is past the limit of {} GiB", limits::SIZE >> 30))
}

pub fn block(text: &str) -> Parsed<usize> {
    let size = bytes(text).ok().filter(|size| (1..=1 << 30).contains(size));
    size.ok_or_else(|| format!("expected one size from 1 to 1G, such as 4M, not {text:?}"))
}

pub fn hint(text: &str) -> Parsed<(String, String)> {
    let parts = text.split_once('=').map(|(key, value)| (key.trim().to_owned(), value.trim().to_owned()));
    parts
        .filter(|(key, value)| !key.is_empty() && !value.is_empty())
        .ok_or_else(|| "expected KEY=VALUE".into())
}

/// `MAX`, `MIN:MAX`, `MIN:`, `:MAX` or `MIN:MAX:FACTOR`.
pub fn sizes(text: &str) -> Parsed<Sizes> {
    let bound = |text: &str| (!text.trim().is_empty()).then(|| bytes(text)).transpose();
    let (min, max, factor) = match text.split(':').collect::<Vec<_>>()[..] {
        [max] => (None, Some(bytes(max)?), 2),
        [min, max] => (bound(min)?, bound(max)?, 2),
        [min, max, factor] => (
            bound(min)?,
            bound(max)?,
            number(factor, 2..=limits::SIZE).map_err(|why| format!("the factor: {why}"))?,
        ),
        _ => return Err("expected [MIN:]MAX[:FACTOR]".into()),
    };
    match (min, max) {
        (Some(min), Some(max)) if min > max => Err(format!("the minimum {min} is above the maximum {max}")),
        _ => Ok(Sizes { min, max, factor }),
    }
}

/// Adds a list of names to a choice. Letter case and `MPI_` do not matter, and a unique beginning will do.
pub fn choose<T: Copy>(
    choice: &mut Choice<T>,
    list: &str,
    known: &[T],
    all: &[T],
    name: fn(T) -> &'static str,
) -> Parsed<()> {
    let bare = |name: &str| {
        let name = name.trim().to_ascii_lowercase().replace(['-', ' '], "_");
        name.trim_start_matches("mpi_").trim_start_matches("c_").to_owned()
    };
    let squeezed = |name: &str| bare(name).replace('_', "");
    for word in list.split(',') {
        let wanted = squeezed(word);
        if wanted == "all" {
            choice.items.extend(all);
            choice.by_name = false;
            continue;
        }
        let mut matching: Vec<T> =
            known.iter().copied().filter(|&item| squeezed(name(item)).starts_with(&wanted)).collect();
        // `fl` means float, although float_complex begins the same way.
        matching.sort_by_key(|&item| squeezed(name(item)).len());
        match matching[..] {
            [shortest, ..]
                if matching
                    .iter()
                    .all(|&item| squeezed(name(item)).starts_with(&squeezed(name(shortest)))) =>
            {
                choice.items.push(shortest);
            }
            _ => {
                let (problem, candidates) =
                    if matching.is_empty() { ("unknown", known) } else { ("ambiguous", &matching[..]) };
                let candidates: Vec<String> = candidates.iter().map(|&item| bare(name(item))).collect();
                return Err(format!(
                    "{word:?} is {problem}; expected `all` or any of {}",
                    candidates.join(", ")
                ));
            }
        }
    }
    Ok(())
}

pub fn percentiles(text: &str) -> Parsed<Vec<u8>> {
    if text.is_empty() {
        Ok(vec![50, 90, 99])
    } else {
        text.split(',').map(|word| number(word, 0..=100)).collect()
    }
}

/// A word in lower case, and what follows its colon.
fn tagged(text: &str) -> (String, Option<&str>) {
    let (tag, rest) = text.split_once(':').map_or((text, None), |(tag, rest)| (tag, Some(rest)));
    (tag.trim().to_ascii_lowercase(), rest.filter(|rest| !rest.is_empty()))
}

pub fn validation(text: &str) -> Parsed<Validation> {
    match tagged(text) {
        (tag, None) if tag.is_empty() => Ok(Validation { log: None }),
        (tag, folder) if tag == "log" => {
            Ok(Validation { log: Some(folder.unwrap_or("validation_output").into()) })
        }
        _ => Err("expected nothing, `log` or `log:DIR`".into()),
    }
}

pub fn derived(text: &str) -> Parsed<Derived> {
    let (tag, rest) = tagged(text);
    match (&*tag, rest, rest.and_then(|rest| rest.split_once(':'))) {
        ("cont", None, _) => Ok(Derived::Contiguous),
        ("indx", Some(file), _) => Ok(Derived::Indexed(file.into())),
        ("vect", _, Some((stride, block))) => {
            let stride = number(stride, 1..=i32::MAX as usize).map_err(|why| format!("the stride: {why}"))?;
            Ok(Derived::Vector {
                stride,
                block: number(block, 1..=stride).map_err(|why| format!("the block: {why}"))?,
            })
        }
        _ => Err("expected cont, vect:STRIDE:BLOCK or indx:FILE".into()),
    }
}

/// A vendor and `managed` may both be given, in one flag each.
pub fn accelerator(earlier: Option<Accelerator>, text: &str) -> Parsed<Accelerator> {
    let earlier = earlier.unwrap_or(Accelerator { gpu: Wanted::Any, place: Place::Device, ends: None });
    let kinds =
        Vec::from_iter(Api::ALL.map(|api| (api.flag(), Some(api))).into_iter().chain([("managed", None)]));
    match named(text, &kinds) {
        Ok(Some(api)) => Ok(Accelerator { gpu: Wanted::Only(api), ..earlier }),
        Ok(None) => Ok(Accelerator { place: Place::Managed, ..earlier }),
        Err(_) if text.eq_ignore_ascii_case("openacc") => {
            Err("OpenACC's memory is its GPU's own: use -d cuda or -d rocm".into())
        }
        Err(why) => Err(why),
    }
}

pub const PLACEMENTS: &[(&str, Place)] = &[
    ("H", Place::Host),
    ("D", Place::Device),
    ("M", Place::Managed),
    ("MD", Place::ManagedOnDevice),
    ("MH", Place::ManagedOnHost),
];

/// Adds a list of names to those that are counted.
pub fn count(names: &mut Vec<String>, list: &str) -> Parsed<()> {
    for name in list.split(',').map(str::trim) {
        match name {
            "" => return Err("expected names with commas between them".into()),
            _ if names.len() == limits::COUNTERS => {
                return Err(format!("at most {} can be counted", limits::COUNTERS));
            }
            _ if names.iter().any(|known| known == name) => {}
            _ => names.push(name.into()),
        }
    }
    Ok(())
}

/// `EVENTS[:FILE]`. An event may have colons of its own, as `perf::CYCLES:u=1` has.
pub fn events_and_file(text: &str) -> (&str, Option<&str>) {
    match text.rsplit_once(':') {
        Some((events, file)) if !events.ends_with(':') && !file.contains([',', '=']) => {
            (events, Some(file).filter(|it| !it.is_empty()))
        }
        _ => (text, None),
    }
}

pub fn root(text: &str) -> Parsed<Root> {
    match tagged(text) {
        (tag, None) if tag == "rotate" => Ok(Root::Rotating),
        (tag, Some(rank)) if tag == "fixed" => number(rank, 0..=i32::MAX as usize).map(Root::Fixed),
        _ => text.parse().map(Root::Fixed).map_err(|_| "expected fixed:RANK or rotate".into()),
    }
}

pub fn topology(text: &str) -> Parsed<Topology> {
    let (tag, rest) = tagged(text);
    match (&*tag, rest, rest.and_then(|rest| rest.split_once(':'))) {
        ("graph", Some(file), _) => Ok(Topology::Graph(file.into())),
        ("cart", _, Some((dimensions, radius))) => Ok(Topology::Grid {
            dimensions: number(dimensions, 1..=limits::DIMENSIONS)?,
            radius: number(radius, 1..=limits::NEIGHBORS / 2)?,
        }),
        _ => Err("expected cart:DIMENSIONS:RADIUS or graph:FILE".into()),
    }
}

/// Adds a list of forms to those that were asked for.
pub fn graphs(graphs: &mut Graphs, forms: &str) -> Parsed<()> {
    const FOR_PDF: &str = "for a PDF, keep the results with `-o FILE.json`, \
                           run `mpimark report FILE.json -o FILE.html` and print that page";
    for form in forms.split(',') {
        match &*form.trim().to_ascii_lowercase() {
            "tty" => graphs.tty = true,
            "png" => graphs.png = true,
            "pdf" => return Err(FOR_PDF.into()),
            _ => return Err("expected tty, png or tty,png".into()),
        }
    }
    Ok(())
}

/// `RECEIVER` or `SENDER:RECEIVER`, each at least `fewest`, which is also what a lone number gives the sender.
pub fn helpers(text: &str, fewest: usize) -> Parsed<[usize; 2]> {
    let count = |text| number(text, fewest..=limits::THREADS);
    match text.split_once(':') {
        Some((sender, receiver)) => Ok([count(sender)?, count(receiver)?]),
        None => Ok([fewest, count(text)?]),
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use proptest::collection::vec;
    use proptest::sample::select;

    use super::*;
    use crate::mpi::{Element, Op};
    use crate::random::for_all;

    fn types(list: &str) -> Parsed<Vec<&'static str>> {
        let mut choice = Choice::of([]);
        choose(&mut choice, list, Element::ALL, &[Element::CHAR], |element| element.name)?;
        Ok(choice.items.iter().map(|element| element.name).collect())
    }

    #[test]
    fn sizes_take_suffixes_powers_and_open_ends() {
        let range = |text| sizes(text).map(|sizes| (sizes.min, sizes.max, sizes.factor));
        assert_eq!(range("128"), Ok((None, Some(128), 2)));
        assert_eq!(range("1k:4MiB"), Ok((Some(1024), Some(4 << 20), 2)));
        assert_eq!(range("2^4:2G:4"), Ok((Some(16), Some(2 << 30), 4)));
        assert_eq!([range("0:"), range(":8")], [Ok((Some(0), None, 2)), Ok((None, Some(8), 2))]);
        for bad in ["", "abc", "8:4", "1:8:1", "1.5K", "-1", "2^64", "2T", "1:2:3:4", "4x"] {
            assert!(sizes(bad).is_err(), "{bad}");
        }
    }

    #[test]
    fn only_a_last_lone_colon_starts_the_file_of_events() {
        assert_eq!(events_and_file("A,B:out"), ("A,B", Some("out")));
        assert_eq!(events_and_file("perf::A:u=1:out"), ("perf::A:u=1", Some("out")));
        assert_eq!(events_and_file("A:MASK:"), ("A:MASK", None));
        for events in ["A", "perf::A", "perf::A:u=1", "A:MASK,B", "net:::A"] {
            assert_eq!(events_and_file(events), (events, None));
        }
    }

    #[test]
    fn every_type_and_operation_is_found_by_its_own_name() {
        for element in Element::ALL {
            assert_eq!(types(&element.name.to_lowercase()), Ok(vec![element.name]));
        }
        let mut ops = Choice::of([]);
        let list = "sum,PROD,min,max,land,lor,lxor,band,bor,bxor,MPI_Replace,no-op";
        choose(&mut ops, list, Op::ALL, Op::ALL, Op::name).unwrap();
        assert_eq!(ops.items, Op::ALL);
    }

    #[test]
    fn types_take_short_forms_but_not_doubtful_ones() {
        let expected =
            ["MPI_INT", "MPI_FLOAT", "MPI_C_BOOL", "MPI_UINT8_T", "MPI_LONG_DOUBLE", "MPI_C_DOUBLE_COMPLEX"];
        assert_eq!(types("int,Mpi_Fl,bool,uint8,long double,double_complex").unwrap(), expected);
        assert!(["bogus", "uint", "", "int,"].iter().all(|list| types(list).is_err()));
    }

    #[test]
    fn no_text_makes_a_parser_panic() {
        const PIECES: &[&str] = &[
            ":",
            ",",
            "^",
            "0",
            "2",
            "99999999999999999999",
            "k",
            "é",
            " ",
            "-",
            "vect",
            "cart",
            "fixed",
            "log",
        ];
        let accepted = Cell::new(0);
        for_all(20_000, vec(select(PIECES), 0..6), |pieces| {
            let text = pieces.concat();
            let _ = (derived(&text), root(&text), topology(&text), validation(&text), helpers(&text, 1));
            let _ = (text.len() < 3).then(|| types(&text));
            let is_accepted = sizes(&text).is_ok_and(|sizes| sizes.expand(1 << 22).len() <= 42)
                | percentiles(&text).is_ok();
            accepted.set(accepted.get() + usize::from(is_accepted));
        });
        assert!(accepted.get() > 1000);
    }
}
