//! What the page shows of a cluster: the summary, the links and the scaling.

use mpimark_results::links::{Link, LinkResults, Matrix, TOLERANCE};
use mpimark_results::{Run, write};
use serde_json::json;

use crate::fixtures::{checks, found, page, results, row, with};

/// Links of 100 MB/s, of which some have half that.
fn links(hosts: Vec<String>, is_slow: impl Fn(usize, usize) -> bool) -> String {
    let (count, mut matrix) = (hosts.len(), Matrix::new(hosts.clone()));
    for (from, to) in (0..count * count).map(|at| (at / count, at % count)).filter(|(from, to)| from != to) {
        let retested = is_slow(from, to);
        let bandwidth = if retested { 50.0 } else { 100.0 };
        matrix.set(from, to, Link { bandwidth, latency: 2.0, wrong_data: false, retested });
    }
    let run = Run { complete: true, hosts, ranks: count, ..Run::default() };
    write::links::json(&LinkResults::new(run, 1024, TOLERANCE, matrix, Vec::new(), [count; 2])).unwrap()
}

fn numbered(count: usize) -> Vec<String> {
    (0..count).map(|host| format!("n{host}")).collect()
}

/// The lines of the summary, without their markup.
fn summary(page: &str) -> Vec<String> {
    let text = |line: &&str| line.split('<').map(|part| part.rsplit('>').next().unwrap()).collect();
    found("<li>(.*?)</li>", found("(?s)id=\"summary\">(.*?)</section>", page)[0]).iter().map(text).collect()
}

#[test]
fn the_summary_has_suspects_failures_and_the_widest_differences() {
    let names = Vec::from_iter((0..63).map(|number| format!("atomics/{number}")));
    let failures = checks(&Vec::from_iter(names.iter().map(|name| (&**name, "wrong-data"))));
    let [old, new] = [1.0, 3.0].map(|factor| {
        results([
            row("latency", 8, factor, 8),
            row("bcast", 8, 5.0, 8),
            row("gather", 8, factor * 2.0 - 1.0, 8),
        ])
    });
    let links = links(numbered(5), |from, _| from == 3);
    let lines = summary(&page(&[("links", &links), ("checks", &failures), ("old", &old), ("new", &new)]));
    assert!(lines[0].starts_with("n3 sending is slow: 50.00 MB/s on 4 links"), "{lines:?}");
    assert!(lines.contains(&"63 of 63 failed: atomics (63).".into()), "{lines:?}");
    let differences = [("gather", 5), ("latency", 3)].map(|(name, factor)| {
        format!("{name}, MPI_CHAR at 8 bytes is {factor}.0 times slower in new than in old.")
    });
    assert!(lines.ends_with(&differences) && lines.len() < 10, "{lines:?}");
}

#[test]
fn a_slow_sender_is_a_row_of_the_map_and_a_slow_receiver_a_column() {
    let dark = |is_slow: fn(usize, usize) -> bool| {
        found("<path class=\"heat4\" d=\"(.*?)\"", &page(&[("links", &links(numbered(4), is_slow))])).concat()
    };
    assert_eq!(dark(|from, _| from == 3), "M0 3h3v1h-3z");
    assert_eq!(dark(|_, to| to == 3), "M3 0h1v1h-1zM3 1h1v1h-1zM3 2h1v1h-1z");
}

#[test]
fn one_slow_pair_still_shows_where_a_cell_stands_for_many() {
    let page = page(&[("links", &links(numbered(260), |from, to| (from, to) == (31, 200)))]);
    assert_eq!(found("<path class=\"heat4\" d=\"(.*?)\"", &page), ["M66 10h1v1h-1z"]);
    assert!(summary(&page)[0].starts_with("n31 to n200 is slow") && page.len() < 100_000);
}

#[test]
fn host_names_stay_text() {
    let hosts = (0..4).map(|host| format!("<i>'\"&{host}")).collect();
    let page = page(&[("links", &links(hosts, |from, _| from == 1))]);
    assert!(
        !page.contains("<i>") && !page.contains("'\"&") && page.contains("&lt;i&gt;'&quot;&amp;1 sending")
    );
}

#[test]
fn jobs_of_several_sizes_are_plotted_against_nodes_or_ranks_and_named_in_the_legend() {
    let page_of = |setups: [serde_json::Value; 2]| {
        let rows = [0, 1].map(|at| with(row("allreduce", 8, f64::from(at + 1), 8), "/setup", at.into()));
        page(&[("study", &with(results(rows), "/setups", setups.into()))])
    };
    let setup =
        |ranks: usize, hosts| json!({"library": "X", "ranks": ranks, "hosts": hosts, "environment": {}});
    let by_nodes = page_of([setup(4, json!({"a": 2, "b": 2})), setup(6, json!({"a": 2, "b": 2, "c": 2}))]);
    assert_eq!(found("aria-label=\"allreduce[^\"]*against (\\w+)", &by_nodes), ["nodes"]);
    let by_ranks = page_of([setup(2, json!({"a": 2})), setup(8, json!({"a": 8}))]);
    assert_eq!(found("aria-label=\"allreduce[^\"]*against (\\w+)", &by_ranks), ["ranks"]);
    let legends = found("(?s)<ul class=\"curves\">(.*?)</ul>", &by_ranks).concat();
    assert!(legends.contains("2 ranks") && legends.contains("8 ranks"), "{legends}");
}
