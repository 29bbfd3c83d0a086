//! Picking benchmarks or checks by name, by glob or by group.

use wildmatch::WildMatch;

use crate::error::{Error, Result};

/// What an item can be picked by.
pub struct Names {
    pub own: String,
    /// Matched whole and never by a glob, so that `*b*` brings in no family.
    pub groups: Vec<String>,
}

/// The items that any pattern picks, or all if there is no pattern. A pattern that
/// matches nothing is an error, which ends with `hint`.
pub fn select<T: Copy>(
    patterns: &[String],
    items: &[T],
    names: impl Fn(T) -> Names,
    hint: &str,
) -> Result<Vec<T>> {
    let patterns: Vec<String> =
        patterns.iter().flat_map(|list| list.split(',')).map(|it| it.trim().to_lowercase()).collect();
    let matches = |pattern: &String, item: T| {
        let Names { own, groups } = names(item);
        groups.contains(pattern) || WildMatch::new(pattern).matches(&own)
    };
    if let Some(idle) = patterns.iter().find(|pattern| !items.iter().any(|&item| matches(pattern, item))) {
        return Err(Error::usage(format!("nothing is called {idle:?}; {hint}")));
    }
    let is_picked = |&item: &T| patterns.is_empty() || patterns.iter().any(|pattern| matches(pattern, item));
    Ok(items.iter().copied().filter(is_picked).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn picked(patterns: &str) -> Option<Vec<&'static str>> {
        let patterns: Vec<String> = patterns.split_whitespace().map(str::to_owned).collect();
        select(
            &patterns,
            &["bw", "bibw", "bcast", "ibcast"],
            |name| Names { own: name.into(), groups: vec![format!("size{}", name.len())] },
            "",
        )
        .ok()
    }

    #[test]
    fn patterns_pick_each_item_once_in_its_own_order() {
        assert_eq!(picked("").unwrap().len(), 4);
        assert_eq!(picked("BCAST,bw b*w").unwrap(), ["bw", "bibw", "bcast"]);
        assert_eq!((picked("size4"), picked("size*")), (Some(vec!["bibw"]), None));
        assert_eq!(picked("?bcast").unwrap(), ["ibcast"]);
        assert_eq!([picked("bw b"), picked("*x*"), picked("bw?")], [None, None, None]);
    }
}
