//! Charts of a few series over the same slots or times.

use maud::{Markup, html};

use super::chart::{Axis, area, line, percent, plot};

/// How many slots are named along the foot of a chart.
pub(super) const LABELS: usize = 4;

/// A series, with its class and its label.
#[derive(Clone, Copy)]
pub(super) enum Curve<'a> {
    /// Through a point for each time.
    Line(&'a str, &'a str, &'a [f64]),
    /// Level within each slot.
    Steps(&'a str, &'a str, &'a [f64]),
    /// The area between two such.
    Band(&'a str, &'a str, [&'a [f64]; 2]),
    /// The whole height of some slots.
    Spans(&'a str, &'a str, &'a [bool]),
}

fn steps(values: &[f64]) -> impl DoubleEndedIterator<Item = (f64, f64)> {
    let ends = |(slot, &value): (usize, &f64)| {
        [slot, slot + 1].map(|end| (end as f64 / values.len() as f64, value))
    };
    values.iter().enumerate().flat_map(ends)
}

pub(super) fn curves(title: Markup, curves: &[Curve], foot: Markup) -> Markup {
    let (mut values, mut legend) = (Vec::new(), Vec::new());
    for &curve in curves {
        let (class, label, all) = match curve {
            Curve::Line(class, label, all) | Curve::Steps(class, label, all) => {
                (class.into(), label, all.to_vec())
            }
            Curve::Band(class, label, edges) => (format!("{class} faint"), label, edges.concat()),
            Curve::Spans(class, label, _) => (format!("{class} faint"), label, Vec::new()),
        };
        values.extend(all);
        legend.push((class, label));
    }
    let axis = Axis::over(values);
    let draw = |curve: &Curve| match *curve {
        Curve::Line(class, _, all) if all.len() > 1 => line(
            class,
            &axis,
            all.iter().enumerate().map(|(at, &value)| (at as f64 / (all.len() - 1) as f64, value)),
        ),
        Curve::Line(class, _, all) | Curve::Steps(class, _, all) => line(class, &axis, steps(all)),
        Curve::Band(class, _, [low, high]) => {
            area(class, &axis, steps(low).chain(steps(high).rev()))
        }
        Curve::Spans(class, _, marked) => html! {
            @for slot in (0..marked.len()).filter(|&slot| marked[slot]) {
                @let [x, width] = [slot, 1].map(|slots| percent(slots as f64 / marked.len() as f64));
                rect class={ (class) " faint" } x=(x) width=(width) height="100%" {}
            }
        },
    };
    let legend: Vec<(&str, &str)> =
        legend.iter().map(|(class, label): &(String, _)| (class.as_str(), *label)).collect();
    plot(title, &legend, &axis, html! { @for curve in curves { (draw(curve)) } }, foot)
}

/// A few of the `slots`' names, each from where its slot begins.
pub(super) fn slots_foot(slots: &[String]) -> Markup {
    html! {
        @for run in slots.chunks(slots.len().div_ceil(LABELS).max(1)) {
            span.from style={ "width:" (percent(run.len() as f64 / slots.len() as f64)) } { bdi { (run[0]) } }
        }
    }
}
