//! Estimates with their intervals, on one scale.

use maud::{Markup, html};

use super::chart::{Axis, percent};
use super::words::{interval, number, tick};

/// One estimate in a [`forest`].
pub(super) struct Row {
    pub(super) name: String,
    pub(super) mean: f64,
    pub(super) interval: [f64; 2],
    pub(super) class: &'static str,
}

/// A dot and its interval per row, on one scale.
pub(super) fn forest(title: &str, rows: &[Row]) -> Markup {
    let axis = Axis::over(rows.iter().flat_map(|row| row.interval));
    let x = |value: f64| percent(axis.along(value));
    html! {
        figure.forest {
            figcaption { strong { (title) } span.quiet { "with 95% intervals" } }
            @for row in rows { div.row {
                span { bdi { (row.name) } }
                svg aria-hidden="true" {
                    @for value in axis.ticks() {
                        line.grid.zero[value == 0.0] x1=(x(value)) x2=(x(value)) y1="0" y2="100%" {}
                    }
                    g class=(row.class) {
                        line.range x1=(x(row.interval[0])) x2=(x(row.interval[1])) y1="50%" y2="50%" {}
                        circle cx=(x(row.mean)) cy="50%" r="5" {}
                    }
                }
                span.value { strong { (number(row.mean)) } " " span.quiet { (interval(row.interval)) } }
            } }
            div.row { svg aria-hidden="true" {
                @for value in axis.ticks() {
                    text x=(x(value)) y="16" text-anchor="middle" { (tick(value)) }
                }
            } }
        }
    }
}
