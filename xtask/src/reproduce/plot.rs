//! What the figures share.

use std::path::Path;

use plotters::coord::Shift;
use plotters::prelude::*;

use crate::Outcome;

pub(super) type Panel<'a> = DrawingArea<SVGBackend<'a>, Shift>;

pub(super) const INK: RGBColor = RGBColor(31, 95, 160);

/// Three panels side by side in an SVG file, each drawn by `draw` from its position.
pub(super) fn three_panels(path: &Path, mut draw: impl FnMut(usize, &Panel) -> Outcome) -> Outcome {
    let figure = SVGBackend::new(path, (990, 330)).into_drawing_area();
    figure.fill(&WHITE)?;
    for (position, panel) in figure.split_evenly((1, 3)).iter().enumerate() {
        draw(position, panel)?;
    }
    Ok(figure.present()?)
}

/// A chart with a title and room for both axes.
pub(super) fn chart<'a, 'b, 'c>(
    panel: &'a Panel<'c>,
    title: &str,
) -> ChartBuilder<'a, 'b, SVGBackend<'c>> {
    let mut chart = ChartBuilder::on(panel);
    chart.caption(title, ("sans-serif", 18)).margin(12).x_label_area_size(38).y_label_area_size(48);
    chart
}
