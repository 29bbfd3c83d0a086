//! `report`.

use serde_json::json;

use crate::fixtures::{checks, ended, features, found, omb, page, results, row};

#[test]
fn every_kind_of_file_has_its_section_and_nothing_is_fetched() {
    let timings = results([row("latency", 8, 1.0, 8)]);
    let page = page(&[("a", &timings), ("b", &checks(&[("x", "works")])), ("c", &features())]);
    assert_eq!(found("<h2>(.*?)<", &page), ["Summary", "Features", "Checks", "Performance", "Files"]);
    assert!(page.contains("<th scope=\"row\">sessions ") && page.contains("<dd>2026-01-02T03:04:05Z</dd>"));
    assert_eq!(found(r##"(<script|src=|href=[^"]|href="[^#]|url\(|@import|://)"##, &page), [""; 0]);
}

#[test]
fn causes_come_first_and_then_the_checks_that_failed() {
    let one = checks(&[("a", "works"), ("b", "absent"), ("z", "works")]);
    let page =
        page(&[("one", &one), ("two", &checks(&[("a", "works"), ("y", "hang"), ("z", "wrong-data")]))]);
    assert_eq!(found("scope=\"row\">(.*?)<", &page), ["All checks", "y", "z", "y", "z", "a", "b"]);
    assert_eq!(
        found("class=\"bad\">(.*?)<", &page),
        ["2 failed", "1 wrong-data", "1 hang", "hang in 1", "wrong-data in 1", "hang", "wrong-data"]
    );
}

#[test]
fn each_file_is_one_line_and_a_power_law_is_straight() {
    let ours = results([1, 32, 1024].map(|size| row("latency", size, (size * size) as f64, 8)));
    let page = page(&[("ours", &ours), ("theirs", &omb("Latency", 3.0))]);
    let numbers =
        |points: &&str| points.trim().split([' ', ',']).map(|number| number.parse().unwrap()).collect();
    let lines: Vec<Vec<f64>> = found("class=\"line\" points=\"(.*?)\"", &page).iter().map(numbers).collect();
    let ([x0, y0, x1, y1, x2, y2], [_, _]) = (&lines[0][..], &lines[1][..]) else { panic!("{lines:?}") };
    assert!(x0 < x2 && y0 > y2 && (x0 + x2 - 2.0 * x1).abs() < 0.3 && (y0 + y2 - 2.0 * y1).abs() < 0.3);

    let band: Vec<f64> = numbers(&found("class=\"band\" points=\"(.*?)\"", &page)[0]);
    assert!(band[1] > *y0 && band[11] < *y0, "{band:?}");
}

#[test]
fn zeros_extremes_and_rows_without_values_keep_the_drawing_finite() {
    let rows = [
        row("bw", 0, 0.0, 1),
        row("bw", 1, 1e-320, 1),
        row("bw", u64::MAX, 1e308, 1),
        row("bibw", 0, 0.0, 1),
        row("barrier", 0, 1.0, 1),
        ended("bcast", Some(8), "failed", "wrong data at byte 3"),
        ended("gather", None, "skipped", "needs 3 ranks"),
    ];
    let page = page(&[("odd", &results(rows))]);
    assert_eq!(found(r"(NaN|\binf\b)", &page), [""; 0]);
    assert_eq!(found("aria-label=\"(\\w+)", &page), ["bw", "barrier"]);
    assert!(page.contains("wrong data at byte 3") && page.contains("needs 3 ranks"));
}

#[test]
fn names_from_files_stay_text() {
    const NAME: &str = "<i>'\"&";
    let mut timings = results([
        row(NAME, 8, 1.0, 8),
        ended(NAME, Some(9), "skipped", NAME),
        ended(NAME, None, "failed", NAME),
    ]);
    timings["run"] = json!({
        "library": {"vendor": NAME, "version": NAME, "loaded": NAME}, "hosts": [NAME], "ranks": 2, "command": NAME,
        "date": NAME, "method": NAME, "heterogeneous": false, "environment": {NAME: NAME},
    });
    let verdicts = json!({
        "schema": 1, "library": {"vendor": NAME}, "observations": [{"name": NAME, "detail": NAME}],
        "checks": [{"name": NAME, "verdict": "crash", "detail": NAME, "command": NAME}],
    });
    let mut report = features();
    report["features"][NAME] = json!({"status": "partial", "missing": [NAME], "about": NAME});

    let page = page(&[(NAME, &timings), ("b", &verdicts), ("c", &report)]);
    assert!(!page.contains("<i>") && !page.contains("'\"&"));
    assert!(page.contains("aria-label=\"&lt;i&gt;'&quot;&amp;, MPI_CHAR\""));
}
