//! What Lenia's experiment must show. Collisions are chaotic, so the limits are on rates.

use rotifer_lab::{Experiment, Verdict};

#[test]
#[ignore = "180 runs of 800 steps"]
fn wider_growth_makes_collisions_flood() {
    let report = Experiment::named("lenia-collisions").unwrap().run().unwrap();
    let table = &report.findings.table;
    assert_eq!(report.findings.verdict, Verdict::True, "{report}");

    let [narrow, wide] = [0.015, 0.017].map(|s| table.only("core", "polynomial").only("sigma", s));
    let counts = ["flood", "none_left", "one_left", "two_left"].map(|column| narrow.mean(column));
    assert_eq!(counts.iter().sum::<f64>(), 30.0);
    assert!(counts[0] <= 2.0 && counts[1..].iter().all(|&count| count > 0.0), "{table:?}");
    assert!((6.0..=20.0).contains(&wide.mean("flood")), "{table:?}");
}
