//! Names, tables, plots and files.

use std::collections::HashSet;
use std::fs;

use rotifer_lab::{Axis, Experiment, Plot, Series, Table};

#[test]
fn names_are_distinct_and_an_unknown_one_lists_them() {
    let names: HashSet<_> = Experiment::all().map(|experiment| experiment.name).collect();
    assert_eq!(names.len(), Experiment::all().count());
    let message = Experiment::named("throtle").unwrap_err().to_string();
    assert!(message.contains("throtle") && names.iter().all(|name| message.contains(name)));
}

#[test]
fn a_table_groups_averages_and_quotes() {
    let row =
        |kind: &str, x: f64, y: f64| vec![("kind", kind.into()), ("x", x.into()), ("y", y.into())];
    let table = Table::new([
        row("a, b", 2.0, 1.0),
        row("c", 2.0, 0.5),
        row("a, b", 2.0, 4.0),
        row("a, b", 1.0, 7.0),
    ]);
    assert_eq!(table.span("y"), [0.5, 7.0]);
    assert_eq!(table.series_by("kind", "x", "y")[0].points, [(2.0, 2.5), (1.0, 7.0)]);
    assert_eq!(table.series("", "kind", "y").points, [(0.0, 4.0), (1.0, 0.5)]);
    let mut text = Vec::new();
    table.only("x", 1.0).write_csv(&mut text).unwrap();
    assert_eq!(text, b"kind,x,y\n\"a, b\",1,7\n");
}

#[test]
fn any_data_can_be_plotted_and_text_stays_text() {
    let axes =
        [Axis::Linear("a".into()), Axis::Logarithmic("b".into()), Axis::Labels(vec!["c".into()])];
    let odd = vec![(1.0, f64::NAN), (-1.0, 5.0), (2.0, 3.0)];
    for points in [vec![], vec![(0.0, 0.0)], odd, vec![(0.0, f64::MAX), (f64::MIN, 1.0)]] {
        for (x, y) in
            axes.iter().flat_map(|x| axes[..2].iter().map(move |y| (x.clone(), y.clone())))
        {
            let series = vec![Series { name: "<b>".into(), points: points.clone() }];
            let svg = Plot { title: "x & y".into(), x, y, series }.to_svg();
            assert!(
                svg.contains("&lt;b&gt;")
                    && svg.contains("x &amp; y")
                    && svg.trim_end().ends_with("</svg>")
            );
        }
    }
}

#[test]
fn a_report_writes_its_files_or_names_the_obstacle() {
    let (experiment, folder) =
        (Experiment::named("Midpoint-Order").unwrap(), tempfile::tempdir().unwrap());
    let (_, [table, plot]) = experiment.run_into(&folder.path().join("new/folder")).unwrap();
    assert_eq!(fs::read_to_string(&table).unwrap().lines().count(), 13);
    assert!(fs::read_to_string(plot).unwrap().contains("midpoint"));
    let unrun = Experiment { measure: || panic!("the files are checked first"), ..experiment };
    let refusal = |folder| unrun.run_into(folder).unwrap_err().to_string();
    assert!(refusal(&table).contains("midpoint-order.csv: cannot be made"));
    fs::create_dir(folder.path().join("midpoint-order.svg")).unwrap();
    assert!(refusal(folder.path()).contains("midpoint-order.svg"));
    assert!(!folder.path().join("midpoint-order.csv").exists());
}

#[test]
fn a_series_without_a_name_has_no_legend_entry() {
    let rectangles = |name: &str| {
        let series = vec![Series { name: name.into(), points: vec![(0.0, 1.0), (1.0, 2.0)] }];
        let [x, y] = ["x", "y"].map(|name| Axis::Linear(name.into()));
        Plot { title: "t".into(), x, y, series }.to_svg().matches("<rect").count()
    };
    // One is the background.
    assert_eq!([rectangles(""), rectangles("named")], [1, 2]);
}
