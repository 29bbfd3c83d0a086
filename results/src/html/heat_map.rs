//! The matrix of links in SVG, with a row for each sender and a column for each receiver.
//!
//! With many hosts, a cell stands for a block of links and shows the worst of them. So a page stays small,
//! and one bad link among millions still shows.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Write;

use maud::{Markup, html};

use crate::links::{Link, LinkResults};
use crate::write::figure;

/// The side of the map, and the room above it and to its left, in the drawing's units.
const SIDE: f64 = 500.0;
const LETTER: f64 = 6.6;
const MOST_CELLS: usize = 125;
/// Up to this many hosts, cells hold their values; have tips; and all hosts are named.
const NUMBERED: usize = 12;
const TIPPED: usize = 32;
const NAMED: usize = 40;
const LONGEST_NAME: usize = 14;
const MOST_MARKS: usize = 200;

struct Measure {
    name: &'static str,
    unit: &'static str,
    value: fn(Link) -> f64,
    /// Where each shade ends and the next begins, as multiples of the median.
    steps: [f64; 6],
}

/// The steps are fixed, so that a healthy cluster looks even and is not stretched over all the shades.
const MEASURES: [Measure; 2] = [
    Measure {
        name: "Bandwidth",
        unit: "MB/s",
        value: |link| link.bandwidth,
        steps: [0.9, 0.8, 0.7, 0.55, 0.3, 0.15],
    },
    Measure {
        name: "Latency",
        unit: "µs",
        value: |link| link.latency,
        steps: [2.0, 3.0, 5.0, 10.0, 30.0, 100.0],
    },
];

impl Measure {
    fn falls(&self) -> bool {
        self.steps[0] < 1.0
    }

    fn shade(&self, link: Link, median: f64) -> Shade {
        let value = (self.value)(link);
        let is_past =
            |&&step: &&f64| if self.falls() { value < step * median } else { value > step * median };
        if link.wrong_data {
            Shade::WrongData
        } else {
            Shade::Step(self.steps.iter().filter(is_past).count() as u8)
        }
    }
}

/// In a block of links, the last one wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Shade {
    Step(u8),
    CutOff,
    WrongData,
}

impl Shade {
    fn class(self) -> String {
        match self {
            Self::Step(step) => format!("heat{step}"),
            Self::CutOff => "cut".into(),
            Self::WrongData => "wrong".into(),
        }
    }
}

/// Where the hosts lie on both axes: group by group, and otherwise in the order of the file.
struct Layout<'a> {
    results: &'a LinkResults,
    /// The host at each place, and the place of each host.
    order: Vec<usize>,
    places: Vec<usize>,
    /// The places at which a new group begins.
    borders: Vec<usize>,
    /// How many hosts share a row of cells.
    block: usize,
    /// As the axes show them, by host.
    names: Vec<String>,
}

impl<'a> Layout<'a> {
    fn new(results: &'a LinkResults) -> Self {
        let (hosts, group_of) = (results.matrix.hosts(), results.membership());
        let mut order = Vec::from_iter(0..hosts.len());
        order.sort_by_key(|&host| group_of[host].unwrap_or(usize::MAX));
        let mut places = vec![0; hosts.len()];
        order.iter().enumerate().for_each(|(place, &host)| places[host] = place);
        let borders = (1..hosts.len()).filter(|&at| group_of[order[at]] != group_of[order[at - 1]]).collect();
        Self { results, order, places, borders, block: hosts.len().div_ceil(MOST_CELLS), names: short(hosts) }
    }

    fn cells(&self) -> usize {
        self.order.len().div_ceil(self.block)
    }

    /// The coordinate at which a place begins.
    fn at(&self, place: f64) -> f64 {
        (10.0 * SIDE * place / (self.cells() * self.block) as f64).round() / 10.0
    }

    fn middle(&self, host: usize) -> f64 {
        self.at(self.places[host] as f64 + 0.5)
    }

    /// Row by row.
    fn shades(&self, measure: &Measure, median: f64) -> Vec<Option<Shade>> {
        let (cells, LinkResults { matrix, cut_off, .. }) = (self.cells(), self.results);
        let mut shades = vec![None; cells * cells];
        let mut paint = |from: usize, to: usize, shade| {
            let cell = &mut shades[self.places[from] / self.block * cells + self.places[to] / self.block];
            *cell = Some(shade).max(*cell);
        };
        matrix.links().for_each(|(from, to, link)| paint(from, to, measure.shade(link, median)));
        let cut_off: HashSet<&String> = cut_off.iter().collect();
        for (host, _) in matrix.hosts().iter().enumerate().filter(|(_, name)| cut_off.contains(name)) {
            let links = self.order.iter().flat_map(|&peer| [(host, peer), (peer, host)]);
            let lost = links.filter(|&(from, to)| from != to && matrix.get(from, to).is_none());
            lost.for_each(|(from, to)| paint(from, to, Shade::CutOff));
        }
        shades
    }

    /// The senders and receivers of the suspects.
    fn suspects(&self) -> Vec<[Option<usize>; 2]> {
        let hosts: HashMap<&String, usize> = self.results.matrix.hosts().iter().zip(0..).collect();
        let end =
            |name: &Option<String>| name.as_ref().map_or(Some(None), |name| Some(Some(*hosts.get(name)?)));
        let suspects = self.results.diagnosis.suspects.iter();
        suspects
            .filter_map(|suspect| Some([end(&suspect.from)?, end(&suspect.to)?]))
            .take(MOST_MARKS)
            .collect()
    }

    /// The hosts that an axis names: the suspects, and as many others as have room.
    fn named(&self, suspects: &[usize]) -> Vec<usize> {
        let count = self.order.len();
        let step = if count <= NAMED { 1 } else { count.div_ceil(NAMED / 2) };
        let mut named: Vec<usize> = Vec::new();
        for &host in suspects.iter().chain(self.order.iter().step_by(step)) {
            if named.iter().all(|&other| (self.middle(other) - self.middle(host)).abs() >= 12.0) {
                named.push(host);
            }
        }
        named
    }
}

/// Without the domain, if that leaves them distinct, and with no more than the end of a long name.
fn short(hosts: &[String]) -> Vec<String> {
    let own = hosts.iter().map(|host| host.split('.').next().unwrap_or_default());
    let is_enough = own.clone().collect::<HashSet<_>>().len() == hosts.len();
    let cut = |(own, whole): (&str, &String)| {
        let name = if is_enough { own } else { whole };
        match name.chars().count() {
            ..=LONGEST_NAME => name.into(),
            length => String::from_iter("…".chars().chain(name.chars().skip(length + 1 - LONGEST_NAME))),
        }
    };
    own.zip(hosts).map(cut).collect()
}

/// A map of each measure; nothing if no link was measured.
pub fn cards(results: &LinkResults) -> Markup {
    let [within, between] = results.medians();
    let Some(medians) = within.or(between) else { return html! {} };
    let layout = Layout::new(results);
    html! { div.cards.maps { @for (measure, median) in MEASURES.iter().zip(medians) { (card(&layout, measure, median)) } } }
}

fn card(layout: &Layout, measure: &Measure, median: f64) -> Markup {
    let (shades, suspects) = (layout.shades(measure, median), layout.suspects());
    let longest = layout.names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
    let margin = (longest as f64 * LETTER + 12.0).ceil();
    let borders = layout.borders.iter().map(|&place| layout.at(place as f64));
    html! {
        figure {
            figcaption {
                b { (measure.name) } " " (measure.unit) ", from the row's host to the column's"
                @if layout.block > 1 {
                    small { "Each cell shows the worst link from " (layout.block) " hosts to " (layout.block) "." }
                }
            }
            svg.map viewBox=(format!("-{margin} -{margin} {0} {0}", margin + SIDE + 10.0)) role="img"
                aria-label={ (measure.name) " between hosts" } {
                (cells(layout.cells(), &shades))
                @if layout.order.len() <= TIPPED { (values(layout, measure, median)) }
                @if layout.borders.len() < NAMED {
                    path.border d={ @for at in borders { (format!("M{at} 0V{SIDE}M0 {at}H{SIDE}")) } } {}
                }
                @for &ends in &suspects { (mark(layout, ends)) }
                @for end in 0..2 { (axis(layout, &suspects, end)) }
            }
            (legend(measure, median, &shades, !suspects.is_empty()))
        }
        "\n"
    }
}

/// A path for each shade, of the runs of cells that have it.
fn cells(count: usize, shades: &[Option<Shade>]) -> Markup {
    let mut paths: BTreeMap<Shade, String> = BTreeMap::new();
    for (y, row) in shades.chunks(count).enumerate() {
        let mut x = 0;
        for run in row.chunk_by(PartialEq::eq) {
            if let Some(shade) = run[0] {
                let _ = write!(paths.entry(shade).or_default(), "M{x} {y}h{0}v1h-{0}z", run.len());
            }
            x += run.len();
        }
    }
    html! {
        g.cells transform={ "scale(" (SIDE / count as f64) ")" } {
            @for (shade, path) in paths { path class=(shade.class()) d=(path) {} "\n" }
        }
    }
}

fn values(layout: &Layout, measure: &Measure, median: f64) -> Markup {
    let (matrix, width) = (&layout.results.matrix, layout.at(1.0));
    let corner = |host: usize| layout.at(layout.places[host] as f64);
    html! {
        @for (from, to, link) in matrix.links() {
            @let value = figure((measure.value)(link));
            @if layout.order.len() <= NUMBERED {
                text.dark[measure.shade(link, median) >= Shade::Step(4)] x=(layout.middle(to)) y=(layout.middle(from)) {
                    (value)
                }
            }
            rect x=(corner(to)) y=(corner(from)) width=(width) height=(width) {
                title {
                    (matrix.hosts()[from]) " to " (matrix.hosts()[to]) ": " (value) " " (measure.unit)
                    @if link.retested { ", retested alone" }
                    @if link.wrong_data { ", wrong data" }
                }
            }
        }
    }
}

/// A frame round a suspect's row, column or cell, which is wide enough to be seen among many hosts.
fn mark(layout: &Layout, ends: [Option<usize>; 2]) -> Markup {
    let least = if ends.contains(&None) { 7.0 } else { 13.0 };
    let width = layout.at(1.0).max(least);
    let whole = layout.at(layout.order.len() as f64);
    let [[y, height], [x, width]] =
        ends.map(|end| end.map_or([0.0, whole], |host| [layout.middle(host) - width / 2.0, width]));
    html! { path.suspect d=(format!("M{x:.1} {y:.1}h{width}v{height}h-{width}z")) {} }
}

/// The names of the senders, or with `end` 1 of the receivers.
fn axis(layout: &Layout, suspects: &[[Option<usize>; 2]], end: usize) -> Markup {
    let accused = Vec::from_iter(suspects.iter().filter_map(|ends| ends[end]));
    html! {
        g class=(["senders", "receivers"][end]) transform=[(end == 1).then_some("rotate(-90)")] {
            @for host in layout.named(&accused) {
                text.accused[accused.contains(&host)] x=([-6, 6][end]) y=(layout.middle(host)) {
                    (layout.names[host]) title { (layout.results.matrix.hosts()[host]) }
                }
            }
        }
        "\n"
    }
}

fn legend(measure: &Measure, median: f64, shades: &[Option<Shade>], has_suspects: bool) -> Markup {
    let key = |class: &str, text: &str| html! { li { i class=(class) {} (text) } };
    let [good, bad] = if measure.falls() { ["≥", "<"] } else { ["≤", ">"] };
    let bound = |sign: &str, step: f64| format!("{sign} {}", figure(step * median));
    html! {
        ul.shades {
            (key("heat0", &bound(good, measure.steps[0])))
            @for (index, step) in (1..).zip(measure.steps) { (key(&Shade::Step(index).class(), &bound(bad, step))) }
            @for (shade, text) in [(Shade::CutOff, "cut off"), (Shade::WrongData, "wrong data")] {
                @if shades.contains(&Some(shade)) { (key(&shade.class(), text)) }
            }
            (key("blank", "not measured"))
            @if has_suspects { (key("framed", "suspect")) }
        }
    }
}
