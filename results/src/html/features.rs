//! The feature matrix: what each library links.

use std::collections::BTreeMap;

use mpimark_probe::{Coverage, Feature, Report};

use super::markup::{Markup, folded, html, table};
use super::{Labelled, column};

pub fn section(files: &[Labelled<Report>]) -> Markup {
    let features: BTreeMap<&String, &Feature> =
        files.iter().flat_map(|file| &file.contents.features).collect();
    let row = |(name, feature): (&String, &Feature)| {
        let cells: Markup = files.iter().map(|file| cell(file.contents.features.get(name))).collect();
        html!("<tr><th scope=row>{} <small>{}</small></th>{}</tr>\n", name, feature.about, cells)
    };
    let heading = |Labelled { label, contents: Report { library, .. } }: &Labelled<Report>| {
        column(label, &library.vendor, &library.version)
    };
    let headings = [html!("Feature")].into_iter().chain(files.iter().map(heading));
    html!(
        "<p>What compiles and links. Open a partial feature to see the symbols that it lacks.</p>\n{}",
        table("matrix", headings, features.into_iter().map(row).collect())
    )
}

fn cell(feature: Option<&Feature>) -> Markup {
    let Some(Feature { status, missing, symbols, .. }) = feature else { return html!("<td>not probed</td>") };
    match status {
        Coverage::Full => html!("<td><span class=good>full</span></td>"),
        Coverage::None => html!("<td><span class=none>none</span></td>"),
        Coverage::Partial => {
            let share = match symbols.len().checked_sub(missing.len()) {
                Some(present) => format!("{present} of {}", symbols.len()),
                None => "partial".into(),
            };
            let lacks = html!("<small>Lacks {}</small>", missing.join(", "));
            html!("<td>{}</td>", folded(html!("<span class=some>{}</span>", share), lacks))
        }
    }
}
