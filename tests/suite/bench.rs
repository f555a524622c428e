use crate::support::Folder;

#[test]
fn the_hash_benchmark_lists_as_many_pairs_as_uniform_points_have() {
    let result = Folder::new().json("bench hash --count 5000 --neighbours 20");
    assert!((result["pairs"].as_f64().unwrap() / (5000.0 * 20.0 / 2.0) - 1.0).abs() < 0.02);
    assert!(result["ns_per_point"].as_f64().unwrap() > 0.0);
}

#[test]
fn a_workload_can_be_timed_alone_beside_a_baseline_that_does_the_same_job() {
    let result = Folder::new().json("bench --only small --only full-128 --threads 1");
    let [particles, lenia] = result["results"].as_array().unwrap().as_slice() else {
        panic!("{result}")
    };
    assert!((particles["neighbours"].as_f64().unwrap() - 64.0).abs() < 2.0);
    for (row, time) in [(particles, "ns_per_particle"), (lenia, "ns_per_cell")] {
        let [ours, baseline, ratio] =
            [time, "baseline", "times_faster"].map(|name| row[name].as_f64().unwrap());
        assert!((baseline / ours / ratio - 1.0).abs() < 0.01, "{row}");
    }
}

#[test]
fn the_plot_has_a_panel_for_each_suite_that_was_timed() {
    let folder = Folder::new();
    let table = folder.ok("bench --only scaling-1000 --plot scaling.svg --threads 1");
    let headings = table.lines().filter(|line| line.contains("baseline"));
    let suites: Vec<_> = headings.filter_map(|line| line.split(' ').next()).collect();
    assert_eq!(suites, ["hash", "particles"]);
    let plot = folder.text("scaling.svg");
    assert!(plot.contains("ns per point") && plot.contains("ns per particle"));

    folder.refuses("bench --plot scaling.png", &["scaling.png", ".svg"]);
    folder.refuses("bench files --plot scaling.svg", &["--plot", "hash"]);
}
