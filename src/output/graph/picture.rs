//! Panels side by side in a PNG.

use super::font;
use super::panel::{Grid, Panel};
use crate::error::{Error, Result};

/// All measures are in dots, each a square of `ZOOM` pixels.
pub const GRID: Grid = Grid { columns: 200, levels: 81 };
const ZOOM: usize = 2;
const ACROSS: usize = 3;
/// A line of text with the space around it.
const LINE: usize = font::HEIGHT + 6;
/// Room for the values, left of a panel.
const MARGIN: usize = 9 * font::WIDTH;
const CELL: [usize; 2] = [MARGIN + GRID.columns + LINE, GRID.levels + 3 * LINE];

/// An index into the palette.
#[derive(Clone, Copy)]
enum Ink {
    Paper,
    Text,
    Frame,
    Sample,
    Median,
}
const PALETTE: [[u8; 3]; 5] =
    [[255, 255, 255], [27, 34, 48], [170, 178, 190], [24, 104, 201], [240, 140, 50]];

struct Canvas {
    width: usize,
    pixels: Vec<u8>,
}

pub fn draw(subject: &str, panels: &[Panel]) -> Result<Vec<u8>> {
    let heading = [subject, "each iteration, log scale, median in orange"];
    let across = panels.len().min(ACROSS);
    let (width, height) = (across * CELL[0] + LINE, 3 * LINE + panels.len().div_ceil(ACROSS) * CELL[1]);
    let mut canvas = Canvas { width, pixels: vec![Ink::Paper as u8; width * height * ZOOM * ZOOM] };
    for (line, text) in heading.into_iter().enumerate() {
        canvas.write([LINE / 2, LINE / 2 + line * LINE], text);
    }
    for (index, panel) in panels.iter().enumerate() {
        canvas.panel([index % ACROSS * CELL[0] + MARGIN, index / ACROSS * CELL[1] + 4 * LINE], panel);
    }

    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, (width * ZOOM) as u32, (height * ZOOM) as u32);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(PALETTE.as_flattened());
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(&canvas.pixels));
    written.map_err(|error| Error::bug(format!("cannot encode the graph: {error}")))?;
    Ok(bytes)
}

impl Canvas {
    fn panel(&mut self, [left, top]: [usize; 2], panel: &Panel) {
        let (right, bottom) = (left + GRID.columns, top + GRID.levels + 1);
        self.write([left, top - LINE], &panel.title);
        for (step, label) in panel.scale.iter().enumerate() {
            self.write_up_to([left - 4, top + step * (GRID.levels / 2) - font::HEIGHT / 2], label);
        }
        self.write([left, bottom + 4], "1");
        self.write_up_to([right, bottom + 4], &format!("iteration {}", panel.iterations));
        (top..=bottom).for_each(|y| self.dot([left - 2, y], Ink::Frame));
        (left - 2..right).for_each(|x| self.dot([x, bottom], Ink::Frame));
        for (level, hits) in panel.hits.iter().enumerate() {
            for column in (0..hits.len()).filter(|&column| hits[column]) {
                self.dot([left + column, top + level], Ink::Sample);
            }
        }
        (left..right).step_by(2).for_each(|x| self.dot([x, top + panel.median_level], Ink::Median));
    }

    fn write(&mut self, [left, top]: [usize; 2], text: &str) {
        font::dots(text).for_each(|[x, y]| self.dot([left + x, top + y], Ink::Text));
    }

    fn write_up_to(&mut self, [right, top]: [usize; 2], text: &str) {
        self.write([right.saturating_sub(text.len() * font::WIDTH), top], text);
    }

    /// A dot past the right edge is dropped.
    fn dot(&mut self, [x, y]: [usize; 2], ink: Ink) {
        for line in self.pixels.chunks_exact_mut(self.width * ZOOM).skip(y * ZOOM).take(ZOOM) {
            line.iter_mut().skip(x * ZOOM).take(ZOOM).for_each(|pixel| *pixel = ink as u8);
        }
    }
}
