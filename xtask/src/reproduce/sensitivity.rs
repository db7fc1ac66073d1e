//! Figure 4: the search on the energy task at several γ and σ, and with a dense matrix.

use std::path::Path;

use plotters::prelude::*;

use super::Effort;
use super::plot::{INK, chart, three_panels};
use crate::Outcome;
use crate::experiment::{Lab, Scale, markdown, versus};

/// Each point's `(label, γ, σ, method)`. The paper holds γ at 1 and σ at 0.2 unless they vary.
type Point = (&'static str, f64, f64, &'static str);
const DOG: &str = "apoc-reinforce";
const PANELS: [(&str, &[Point]); 3] = [
    (
        "Temperature γ",
        &[
            ("0.3", 0.3, 0.2, DOG),
            ("1", 1.0, 0.2, DOG),
            ("3", 3.0, 0.2, DOG),
            ("10", 10.0, 0.2, DOG),
        ],
    ),
    ("Exploration σ", &[("0.05", 1.0, 0.05, DOG), ("0.2", 1.0, 0.2, DOG), ("0.8", 1.0, 0.8, DOG)]),
    ("Rows", &[("filters", 1.0, 0.2, DOG), ("dense", 1.0, 0.2, "apoc-dense")]),
];

pub(super) fn measure(lab: &Lab, effort: Effort) -> Outcome<String> {
    let run = |&(_, gamma, sigma, method): &Point| {
        let settings = [format!("search.gamma={gamma}"), format!("search.sigma={sigma}")];
        lab.compare(
            &effort.energy(15).variant(&format!("gamma {gamma} sigma {sigma}"), &settings),
            &[method],
            effort.seeds(),
        )
    };
    let centre = run(&("", 1.0, 0.2, DOG))?;
    let mut rows =
        vec![["Setting", "Regret", "Against γ = 1, σ = 0.2, filters"].map(String::from).to_vec()];
    let mut spans: [Vec<[f64; 3]>; 3] = Default::default();
    for ((title, points), spans) in PANELS.iter().zip(&mut spans) {
        for point in *points {
            let result = run(point)?;
            let (method, mean) = (result.best(), result.regret(result.best()).mean);
            let seeds = || method.test.iter().map(|regret| regret.mean());
            spans.push([seeds().fold(mean, f64::min), mean, seeds().fold(mean, f64::max)]);
            rows.push(vec![
                format!("{title} = {}", point.0),
                format!("{mean:.2}"),
                versus(Scale::Mean, &result, method, centre.best()),
            ]);
        }
    }
    draw(&lab.folder.join("figure-4.svg"), &spans)?;
    Ok(markdown(&rows))
}

/// `spans` has each point's least, mean and greatest regret over the seeds.
fn draw(path: &Path, spans: &[Vec<[f64; 3]>; 3]) -> Outcome {
    let top = 1.1 * spans.iter().flatten().map(|span| span[2]).fold(0.0, f64::max);
    three_panels(path, |position, panel| {
        let (title, points) = PANELS[position];
        let mut chart = chart(panel, title)
            .build_cartesian_2d((0..points.len() - 1).into_segmented(), 0.0..top)?;
        let label = |at: &SegmentValue<usize>| match at {
            SegmentValue::CenterOf(at) => points.get(*at).map_or("", |point| point.0).to_owned(),
            _ => String::new(),
        };
        chart
            .configure_mesh()
            .disable_x_mesh()
            // plotters never returns if an axis of whole numbers is allowed no lines.
            .y_max_light_lines(0)
            .x_label_formatter(&label)
            .y_desc("mean test regret")
            .draw()?;
        let bar = |(at, &[low, mean, high]): (usize, &[f64; 3])| {
            ErrorBar::new_vertical(SegmentValue::CenterOf(at), low, mean, high, INK.filled(), 10)
        };
        chart.draw_series(spans[position].iter().enumerate().map(bar))?;
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_figure_has_a_labelled_mark_for_every_point() {
        let file = tempfile::NamedTempFile::new().unwrap();
        draw(file.path(), &PANELS.map(|panel| vec![[40.0, 50.0, 60.0]; panel.1.len()])).unwrap();
        let svg = std::fs::read_to_string(&file).unwrap();
        let points = || PANELS.iter().flat_map(|panel| panel.1);
        assert_eq!(svg.matches("<circle").count(), points().count());
        assert!(points().all(|point| svg.lines().any(|line| line == point.0)));
    }
}
