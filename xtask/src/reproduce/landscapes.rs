//! Figure 2: three losses over the predictions for two items whose true values are 4.9 and 5.1.

use std::path::Path;

use atgp_loss::atgp_loss;
use plotters::prelude::*;
use pto_losses::{Example, L2, Loss};
use pto_solvers::{Sense, TopK, Truth};

use super::plot::{chart, three_panels};
use crate::Outcome;

const TRUTH: [f64; 2] = [4.9, 5.1];
/// The paper's two predictions: the first is far off but ranks right, the second near but wrong.
const PREDICTIONS: [([f64; 2], RGBColor); 2] =
    [([3.0, 7.0], MAGENTA), ([6.0, 5.0], RGBColor(255, 140, 0))];
const CELLS: usize = 24;
const RANGE: (f64, f64) = (2.0, 8.0);

pub(super) fn draw(path: &Path) -> Outcome {
    let truth = Truth::single(&TRUTH, TopK::new(2, 1, Sense::Max)?)?;
    three_panels(path, |position, panel| {
        let loss = |predicted: [f64; 2]| -> Outcome<f64> {
            Ok(match position {
                0 => truth.regret(&predicted)?.total,
                1 => L2.evaluate_values(Example::new(&truth), &predicted)?.0,
                _ => atgp_loss(&predicted, &TRUTH, &[vec![1.0, -1.0]], 0.9),
            })
        };
        let title = ["Regret (the SPO loss)", "l2", "ATGP, L = [1, −1], γ = 0.9"][position];
        let mut chart =
            chart(panel, title).build_cartesian_2d(RANGE.0..RANGE.1, RANGE.0..RANGE.1)?;
        chart
            .configure_mesh()
            .disable_mesh()
            .x_labels(7)
            .y_labels(7)
            .x_desc("prediction for item 1")
            .y_desc("prediction for item 2")
            .draw()?;

        let side = (RANGE.1 - RANGE.0) / CELLS as f64;
        let corners = (0..CELLS * CELLS)
            .map(|cell| [cell / CELLS, cell % CELLS].map(|step| RANGE.0 + side * step as f64));
        let cells: Vec<_> = corners
            .map(|corner| Ok((corner, loss(corner.map(|edge| edge + side / 2.0))?)))
            .collect::<Outcome<_>>()?;
        let worst = cells.iter().map(|cell| cell.1).fold(0.0, f64::max);
        chart.draw_series(cells.iter().map(|&([x, y], loss)| {
            let shade = |dark: f64| (250.0 - (250.0 - dark) * loss / worst) as u8;
            Rectangle::new(
                [(x, y), (x + side, y + side)],
                RGBColor(shade(110.0), shade(160.0), shade(210.0)).filled(),
            )
        }))?;
        chart.draw_series([Cross::new((TRUTH[0], TRUTH[1]), 5, BLACK.stroke_width(2))])?;
        for (point, colour) in PREDICTIONS {
            let label = Text::new(format!("{:.2}", loss(point)?), (9, -5), ("sans-serif", 15));
            chart.draw_series([EmptyElement::at((point[0], point[1]))
                + TriangleMarker::new((0, 0), 7, colour.filled())
                + label])?;
        }
        Ok(())
    })
}
