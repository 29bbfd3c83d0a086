//! A log-log plot in SVG: a line and a band for each pen. The style sheet gives the colours.

use maud::{Markup, html};

use super::axis::Axis;

const SIZE: [f64; 2] = [360.0, 230.0];
const LEFT_TO_RIGHT: [f64; 2] = [42.0, 346.0];
const BOTTOM_TO_TOP: [f64; 2] = [194.0, 6.0];
/// The factor by which bands may stretch the axis past the lines.
const BAND_ROOM: f64 = 3.0;
/// As many as the style sheet has. The two share no factor, so that their pairs repeat late.
const COLOURS: usize = 7;
const DASHES: usize = 3;

/// What the horizontal axis counts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Across {
    Bytes,
    Ranks,
    Nodes,
}

impl Across {
    pub fn name(self) -> &'static str {
        match self {
            Self::Bytes => "message size in bytes",
            Self::Ranks => "ranks",
            Self::Nodes => "nodes",
        }
    }
}

pub struct Point {
    pub pen: usize,
    /// Of the message, or of the job.
    pub size: u64,
    pub value: f64,
    pub interval: Option<[f64; 2]>,
    pub tip: String,
}

fn classes(pen: usize) -> String {
    format!("colour{} dash{}", pen % COLOURS, pen % DASHES)
}

fn coordinate(place: f64) -> String {
    format!("{place:.1}")
}

/// A piece of a pen's line.
pub fn swatch(pen: usize) -> Markup {
    html! {
        svg class={ "swatch " (classes(pen)) } viewBox="0 0 28 10" aria-hidden="true" {
            path.line d="M1 5H27" {}
        }
    }
}

/// Zero has no place on these axes, unless it is the only size.
pub fn draw(name: &str, across: Across, mut points: Vec<Point>) -> Markup {
    points.sort_by_key(|point| point.size);
    let is_sized = points.iter().any(|point| point.size > 0);
    points.retain(|point| point.value > 0.0 && (point.size > 0 || !is_sized));
    let (Some(first), Some(last)) = (points.first(), points.last()) else {
        return html! { p { "Nothing to plot." } };
    };
    let sizes = [first.size, last.size];
    let x = match across {
        Across::Bytes => Axis::of_sizes(sizes, LEFT_TO_RIGHT),
        _ => Axis::of_counts(&Vec::from_iter(points.iter().map(|point| point.size)), LEFT_TO_RIGHT),
    };
    let y = Axis::of_values(range(&points), BOTTOM_TO_TOP);

    points.sort_by_key(|point| point.pen);
    let (lines, [left, right]) = (points.chunk_by(|a, b| a.pen == b.pen), LEFT_TO_RIGHT);
    let (count, has_one_size) = (lines.clone().count(), sizes[0] == sizes[1]);
    let line = |(index, points): (usize, &[Point])| {
        // With a single size, the lines stand side by side.
        let slot = left + (right - left) * (index + 1) as f64 / (count + 1) as f64;
        line(points, |point| if has_one_size { slot } else { x.place(point.size as f64) }, &y)
    };
    let caption: String = match sizes {
        [0, _] => "no message".into(),
        [size, _] if has_one_size => format!("message size {size}"),
        _ => across.name().into(),
    };
    html! {
        svg.plot viewBox={ "0 0 " (SIZE[0]) " " (SIZE[1]) } role="img" aria-label=(name) {
            (grid((!has_one_size).then_some(&x), &y))
            text x=(left.midpoint(right)) y=(SIZE[1] - 4.0) { (caption) }
            @for points in lines.enumerate() { "\n" (line(points)) }
        }
        "\n"
    }
}

/// Of the values and their intervals. One disturbed launch must not flatten every line, so a band may run
/// off the plot.
fn range(points: &[Point]) -> [f64; 2] {
    let widen = |[low, high]: [f64; 2], value: f64| [low.min(value), high.max(value)];
    let [low, high] = points.iter().map(|point| point.value).fold([f64::MAX, 0.0], widen);
    let ends = points.iter().flat_map(|point| point.interval).flatten().filter(|&end| end > 0.0);
    ends.map(|end| end.clamp(low / BAND_ROOM, high * BAND_ROOM)).fold([low, high], widen)
}

fn grid(x: Option<&Axis>, y: &Axis) -> Markup {
    let ([left, right], [bottom, top]) = (LEFT_TO_RIGHT, BOTTOM_TO_TOP);
    html! {
        @if let Some(x) = x {
            @for (size, label) in &x.ticks {
                @let at = coordinate(x.place(*size));
                path.grid d=(format!("M{at} {top}V{bottom}")) {}
                text x=(at) y=(bottom + 15.0) { (label) }
            }
        }
        @for (value, label) in &y.ticks {
            @let at = coordinate(y.place(*value));
            path.grid d=(format!("M{left} {at}H{right}")) {}
            text.y x=(left - 6.0) y=(at) { (label) }
        }
        path.frame d=(format!("M{left} {top}V{bottom}H{right}")) {}
    }
}

fn line(points: &[Point], x: impl Fn(&Point) -> f64, y: &Axis) -> Markup {
    let corner = |point: &Point, value: f64| [x(point), y.place(value)].map(coordinate).join(",") + " ";
    let edge = |end: usize| {
        points.iter().map(move |point| (point, point.interval.map_or(point.value, |ends| ends[end])))
    };
    let band: String = edge(0).chain(edge(1).rev()).map(|(point, value)| corner(point, value)).collect();
    let is_lone = points.len() == 1;
    let radius = if is_lone { 4.0 } else { 1.8 };
    html! {
        g class={ (classes(points[0].pen)) @if is_lone { " lone" } } {
            polygon.band points=(band) {}
            polyline.line points={ @for point in points { (corner(point, point.value)) } } {}
            @for point in points {
                circle cx=(coordinate(x(point))) cy=(coordinate(y.place(point.value))) r=(radius) {
                    title { (point.tip) }
                }
            }
        }
    }
}
