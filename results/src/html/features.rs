//! The feature matrix: what each library links.

use std::collections::BTreeMap;

use maud::{Markup, html};
use mpimark_probe::{Coverage, Feature, Report};

use super::Labelled;
use super::markup::{column, folded, table};

pub fn section(files: &[Labelled<Report>]) -> Markup {
    let features: BTreeMap<&String, &Feature> =
        files.iter().flat_map(|file| &file.contents.features).collect();
    let rows = html! {
        @for (name, feature) in features {
            tr {
                th scope="row" { (name) " " small { (feature.about) } }
                @for file in files { td { (coverage(file.contents.features.get(name))) } }
            }
            "\n"
        }
    };
    let heading = |Labelled { label, contents: Report { library, .. } }: &Labelled<Report>| {
        column(label, &format!("{} {}", library.vendor, library.version))
    };
    html! {
        p { "What compiles and links. Open a partial feature to see the symbols that it lacks." }
        (table("matrix", [html! { "Feature" }].into_iter().chain(files.iter().map(heading)), rows))
    }
}

fn coverage(feature: Option<&Feature>) -> Markup {
    let Some(Feature { status, missing, symbols, .. }) = feature else { return html! { "not probed" } };
    match status {
        Coverage::Full => html! { span.good { "full" } },
        Coverage::None => html! { span.none { "none" } },
        Coverage::Partial => {
            let share = match symbols.len().checked_sub(missing.len()) {
                Some(present) => format!("{present} of {}", symbols.len()),
                None => "partial".into(),
            };
            folded(html! { span.some { (share) } }, html! { small { "Lacks " (missing.join(", ")) } })
        }
    }
}
