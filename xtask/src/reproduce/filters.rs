//! Figure 3: three Derivative-of-Gaussian filters on a reception field of 40 items.

use std::path::Path;

use atgp_loss::Filter;
use plotters::prelude::*;

use super::plot::{INK, chart, three_panels};
use crate::Outcome;

pub(super) fn draw(path: &Path) -> Outcome {
    three_panels(path, |position, panel| {
        let (order, width) = [(1.0, 1.0), (3.0, 1.0), (5.0, 7.0)][position];
        let mut chart = chart(panel, &format!("n = {order}, a = {width}"))
            .build_cartesian_2d(0.0..41.0, -0.7..0.7)?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .x_labels(5)
            .x_label_formatter(&|x| format!("{x}"))
            .y_label_formatter(&|y: &f64| format!("{:.1}", *y + 1e-9))
            .x_desc("item")
            .y_desc("weight")
            .draw()?;
        let bar = |(item, tap): (u8, f64)| {
            Rectangle::new(
                [(f64::from(item) - 0.4, 0.0), (f64::from(item) + 0.4, tap)],
                INK.filled(),
            )
        };
        chart.draw_series((1..=40).zip(Filter::new(order, width).taps(40)).map(bar))?;
        Ok(())
    })
}
