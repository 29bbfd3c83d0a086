//! A panel in ASCII, 80 columns wide.

use super::panel::{Grid, Panel};

pub const GRID: Grid = Grid { columns: 68, levels: 11 };

pub fn draw(subject: &str, panel: &Panel) -> String {
    let mut text = format!("\n{subject}, {}; log scale, median dotted\n", panel.title);
    for (level, hits) in panel.hits.iter().enumerate() {
        let half = GRID.levels / 2;
        let label = if level % half == 0 { &panel.scale[level / half] } else { "" };
        let blank = if level == panel.median_level { '.' } else { ' ' };
        let marks: String = hits.iter().map(|&hit| if hit { '*' } else { blank }).collect();
        text += &format!("{label:>10} |{}\n", marks.trim_end());
    }
    let (rule, last) = ("-".repeat(GRID.columns), format!("iteration {}", panel.iterations));
    text + &format!("{:>12}{rule}\n{:>13}{last:>width$}\n", "+", 1, width = GRID.columns - 1)
}
