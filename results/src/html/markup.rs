//! Pieces of HTML that several sections use.

use maud::{Markup, Render, html};

/// A table that scrolls sideways by itself on a narrow screen.
pub fn table(class: &str, headings: impl IntoIterator<Item = Markup>, rows: Markup) -> Markup {
    html! {
        div.scroll {
            table class=(class) {
                thead { tr { @for heading in headings { th scope="col" { (heading) } } } }
                tbody { "\n" (rows) }
            }
        }
        "\n"
    }
}

/// Contents that open on a click; nothing if there are none.
pub fn folded(summary: impl Render, contents: Markup) -> Markup {
    html! { @if !contents.0.is_empty() { details { summary { (summary) } (contents) } "\n" } }
}

/// The heading of a column that stands for one file.
pub fn column(label: &str, library: &str) -> Markup {
    html! { (library) small { (label) } }
}
