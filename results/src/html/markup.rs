//! HTML that is safe by construction: text becomes markup only by being escaped.

use std::fmt::{self, Display};

#[derive(Clone, Default)]
pub struct Markup(String);

/// What may stand in the braces of `html!`.
pub trait Fragment {
    fn markup(&self) -> String;
}

/// Like `format!`, but every argument that is not `Markup` is escaped. Since the template passes through
/// `concat!`, it cannot capture a variable unescaped.
macro_rules! html {
    ($template:literal $(, $argument:expr)* $(,)?) => {
        $crate::html::markup::Markup::trusted(
            format!(concat!($template) $(, $crate::html::markup::Fragment::markup(&$argument))*)
        )
    };
}
pub(super) use html;

impl Markup {
    pub fn trusted(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn into_string(self) -> String {
        self.0
    }
}

impl Fragment for Markup {
    fn markup(&self) -> String {
        self.0.clone()
    }
}

impl<T: Display> Fragment for T {
    fn markup(&self) -> String {
        crate::write::escape(&self.to_string())
    }
}

impl FromIterator<Self> for Markup {
    fn from_iter<I: IntoIterator<Item = Self>>(parts: I) -> Self {
        Self(parts.into_iter().map(|part| part.0).collect())
    }
}

/// A coordinate in a drawing.
#[derive(Clone, Copy)]
pub struct At(pub f64);

impl Display for At {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:.1}", self.0)
    }
}

/// A table that scrolls sideways by itself on a narrow screen.
pub fn table(class: &str, headings: impl IntoIterator<Item = Markup>, rows: Markup) -> Markup {
    let headings: Markup =
        headings.into_iter().map(|heading| html!("<th scope=col>{}</th>", heading)).collect();
    html!(
        "<div class=scroll><table class=\"{}\"><thead><tr>{}</tr></thead><tbody>\n{}</tbody></table></div>\n",
        class,
        headings,
        rows
    )
}

/// Contents that open on a click; nothing if there are none.
pub fn folded(summary: impl Fragment, contents: Markup) -> Markup {
    let summary = Markup::trusted(summary.markup());
    if contents.is_empty() {
        contents
    } else {
        html!("<details><summary>{}</summary>{}</details>\n", summary, contents)
    }
}
