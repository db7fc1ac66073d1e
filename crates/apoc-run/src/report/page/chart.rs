//! What the charts share. Positions are percentages, so a chart fits any width while its text
//! keeps its size.

use maud::{Markup, html};

use super::words::tick;

/// The most steps that an axis would like to have.
const STEPS: f64 = 5.0;

/// A scale that includes 0 and ends on round numbers.
pub(super) struct Axis {
    step: f64,
    /// The ends, in steps.
    ends: [i32; 2],
}

impl Axis {
    pub(super) fn over(values: impl IntoIterator<Item = f64>) -> Self {
        let finite = values.into_iter().filter(|value| value.is_finite());
        let (low, high) = finite.fold((0.0, 0.0), |(low, high), v| (v.min(low), v.max(high)));
        let rough = high / STEPS - low / STEPS;
        if rough < 1e-300 {
            return Self { step: 1.0, ends: [0, 1] };
        }
        let power = 10f64.powf(rough.log10().floor());
        let round = [1.0, 2.0, 5.0].map(|factor| factor * power).into_iter();
        let step = round.filter(|&step| step >= rough).fold(10.0 * power, f64::min);
        Self { step, ends: [(low / step).floor() as i32, (high / step).ceil() as i32] }
    }

    pub(super) fn top(&self) -> f64 {
        self.step * f64::from(self.ends[1])
    }

    /// How far along `value` lies, from 0 to 1.
    pub(super) fn along(&self, value: f64) -> f64 {
        let [low, high] = self.ends.map(f64::from);
        ((value / self.step - low) / (high - low).max(1.0)).clamp(0.0, 1.0)
    }

    /// How far down an upright axis `value` lies.
    pub(super) fn down(&self, value: f64) -> f64 {
        1.0 - self.along(value)
    }

    pub(super) fn ticks(&self) -> impl Iterator<Item = f64> {
        (self.ends[0]..=self.ends[1]).map(|steps| self.step * f64::from(steps))
    }
}

pub(super) fn percent(share: f64) -> String {
    format!("{:.2}%", 100.0 * share)
}

/// `marks` over the grid of `axis`, under a title and a legend of `(class, label)`, above `foot`.
pub(super) fn plot(
    title: Markup,
    legend: &[(&str, &str)],
    axis: &Axis,
    marks: Markup,
    foot: Markup,
) -> Markup {
    html! {
        figure {
            figcaption {
                strong { (title) }
                span.legend { @for (class, label) in legend { span { i class=(class) {} (label) } } }
            }
            div.plot {
                svg aria-hidden="true" {
                    @for value in axis.ticks() {
                        @let y = percent(axis.down(value));
                        line.grid.zero[value == 0.0] x1="0" x2="100%" y1=(y) y2=(y) {}
                        text x="-8" y=(y) dy=".35em" text-anchor="end" { (tick(value)) }
                    }
                    (marks)
                }
                div.foot { (foot) }
            }
        }
    }
}

/// A line through `(share of the width, value)` points.
pub(super) fn line(class: &str, axis: &Axis, points: impl Iterator<Item = (f64, f64)>) -> Markup {
    html! {
        svg viewBox="0 0 1000 1000" preserveAspectRatio="none" {
            polyline class=(class) points=(placed(axis, points)) {}
        }
    }
}

/// The area within such points.
pub(super) fn area(class: &str, axis: &Axis, points: impl Iterator<Item = (f64, f64)>) -> Markup {
    html! {
        svg viewBox="0 0 1000 1000" preserveAspectRatio="none" {
            polygon class={ (class) " faint" } points=(placed(axis, points)) {}
        }
    }
}

fn placed(axis: &Axis, points: impl Iterator<Item = (f64, f64)>) -> String {
    let place = |(x, value): (f64, f64)| format!("{:.1},{:.1}", 1e3 * x, 1e3 * axis.down(value));
    points.map(place).collect::<Vec<_>>().join(" ")
}

/// The bar from 0 to `value` in place `slot` of `slots`.
pub(super) fn bar(
    class: &str,
    axis: &Axis,
    (slot, slots): (usize, usize),
    value: f64,
    tip: Option<String>,
) -> Markup {
    let (width, top) = (1.0 / slots as f64, axis.down(value.max(0.0)));
    html! {
        rect class=(class) x=(percent((slot as f64 + 0.1) * width)) width=(percent(0.8 * width))
            y=(percent(top)) height=(percent(axis.down(value.min(0.0)) - top)) {
            @if let Some(tip) = tip { title { (tip) } }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_axis_covers_its_values_and_zero_in_a_few_steps() {
        for exponent in -12..=12 {
            for (low, high) in [(0.3, 0.7), (-4.1, 9.9), (-8.0, -1.0), (1.0, 1.0), (-0.01, 5.0)] {
                let values = [low, high].map(|value| value * 10f64.powi(exponent));
                let ticks: Vec<f64> = Axis::over(values).ticks().collect();
                let slack = 1e-9 * (ticks[1] - ticks[0]);
                assert!(ticks.contains(&0.0) && ticks.len() <= 8, "{ticks:?}");
                assert!(ticks[0] - slack <= values[0], "{values:?} {ticks:?}");
                assert!(values[1] <= ticks[ticks.len() - 1] + slack, "{values:?} {ticks:?}");
            }
        }
    }

    #[test]
    fn an_axis_over_nothing_still_has_a_length() {
        for values in [vec![], vec![0.0], vec![f64::NAN, f64::INFINITY]] {
            assert_eq!(Axis::over(values).ticks().collect::<Vec<_>>(), [0.0, 1.0]);
        }
    }
}
