//! A log-log plot in SVG: a line and a band for each file. The style sheet gives the colours.

use super::axis::Axis;
use super::markup::{At, Markup, html};

const SIZE: [f64; 2] = [360.0, 230.0];
const LEFT_TO_RIGHT: [f64; 2] = [42.0, 346.0];
const BOTTOM_TO_TOP: [f64; 2] = [194.0, 6.0];
/// The factor by which bands may stretch the axis past the lines.
const BAND_ROOM: f64 = 3.0;
/// As many as the style sheet has. The two share no factor, so that their pairs repeat late.
const COLOURS: usize = 7;
const DASHES: usize = 3;

pub struct Point {
    pub file: usize,
    pub size: u64,
    pub value: f64,
    pub interval: Option<[f64; 2]>,
    pub tip: String,
}

fn pen(file: usize) -> String {
    format!("colour{} dash{}", file % COLOURS, file % DASHES)
}

/// A piece of a file's line.
pub fn swatch(file: usize) -> Markup {
    html!(
        "<svg class=\"swatch {}\" viewBox=\"0 0 28 10\" aria-hidden=true><path class=line d=\"M1 5H27\"/></svg>",
        pen(file)
    )
}

/// `points` are in order of size. Zero has no place on these axes, unless it is the only size.
pub fn draw(name: &str, mut points: Vec<Point>) -> Markup {
    let is_sized = points.iter().any(|point| point.size > 0);
    points.retain(|point| point.value > 0.0 && (point.size > 0 || !is_sized));
    let (Some(first), Some(last)) = (points.first(), points.last()) else {
        return html!("<p>Nothing to plot.</p>");
    };
    let sizes = [first.size, last.size];
    let (x, y) = (Axis::of_sizes(sizes, LEFT_TO_RIGHT), Axis::of_values(range(&points), BOTTOM_TO_TOP));

    points.sort_by_key(|point| point.file);
    let (lines, [left, right]) = (points.chunk_by(|a, b| a.file == b.file), LEFT_TO_RIGHT);
    let (count, has_one_size) = (lines.clone().count(), sizes[0] == sizes[1]);
    let line = |(index, points): (usize, &[Point])| {
        // With a single size, the files stand side by side.
        let slot = left + (right - left) * (index + 1) as f64 / (count + 1) as f64;
        line(points, |point| if has_one_size { slot } else { x.place(point.size as f64) }, &y)
    };
    let caption = match sizes {
        [0, _] => "no message".into(),
        [size, _] if has_one_size => format!("message size {size}"),
        _ => "message size in bytes".into(),
    };
    html!(
        "<svg class=plot viewBox=\"0 0 {} {}\" role=img aria-label=\"{}\">{}<text x={} y={}>{}</text>\n{}</svg>\n",
        SIZE[0],
        SIZE[1],
        name,
        grid((!has_one_size).then_some(&x), &y),
        left.midpoint(right),
        SIZE[1] - 4.0,
        caption,
        lines.enumerate().map(line).collect::<Markup>()
    )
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
    let upright = x.into_iter().flat_map(|x| {
        x.ticks.iter().map(move |(size, label)| {
            let at = At(x.place(*size));
            html!(
                "<path class=grid d=\"M{} {}V{}\"/><text x={} y={}>{}</text>",
                at,
                top,
                bottom,
                at,
                bottom + 15.0,
                label
            )
        })
    });
    let level = y.ticks.iter().map(|(value, label)| {
        let at = At(y.place(*value));
        html!(
            "<path class=grid d=\"M{} {}H{}\"/><text class=y x={} y={}>{}</text>",
            left,
            at,
            right,
            left - 6.0,
            at,
            label
        )
    });
    upright
        .chain(level)
        .chain([html!("<path class=frame d=\"M{} {}V{}H{}\"/>", left, top, bottom, right)])
        .collect()
}

fn line(points: &[Point], x: impl Fn(&Point) -> f64, y: &Axis) -> Markup {
    let corner = |point: &Point, value: f64| html!("{},{} ", At(x(point)), At(y.place(value)));
    let edge = |end: usize| {
        points.iter().map(move |point| (point, point.interval.map_or(point.value, |ends| ends[end])))
    };
    let band: Markup = edge(0).chain(edge(1).rev()).map(|(point, value)| corner(point, value)).collect();
    let radius = if points.len() == 1 { 4.0 } else { 1.8 };
    let dot = |point: &Point| {
        html!(
            "<circle cx={} cy={} r={}><title>{}</title></circle>",
            At(x(point)),
            At(y.place(point.value)),
            radius,
            point.tip
        )
    };
    html!(
        "<g class=\"{}{}\"><polygon class=band points=\"{}\"/><polyline class=line points=\"{}\"/>{}</g>\n",
        pen(points[0].file),
        if points.len() == 1 { " lone" } else { "" },
        band,
        points.iter().map(|point| corner(point, point.value)).collect::<Markup>(),
        points.iter().map(dot).collect::<Markup>()
    )
}
