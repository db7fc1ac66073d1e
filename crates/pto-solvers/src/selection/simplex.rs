//! The dual simplex method, with the bound-flipping ratio test (Koberstein 2005).

use super::tableau::{Tableau, add_multiple};

/// A smaller entry is rounding error, and no pivot.
const SMALLEST_PIVOT: f64 = 1e-10;
/// The ratio test looks for this many breakpoints one by one, and for the rest by bisection.
const FEW_FLIPS: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Status {
    Optimal,
    /// Nothing feasible is below the cutoff.
    CutOff,
    /// It cycles.
    Stalled,
}

/// A column that can move the leaving variable towards its bound.
#[derive(Debug, Clone, Copy, Default)]
struct Breakpoint {
    /// Its reduced cost per unit of that movement.
    ratio: f64,
    pivot: f64,
    column: usize,
}

impl Breakpoint {
    /// Among equal ratios a large pivot rounds least.
    fn key(&self) -> (u64, std::cmp::Reverse<u64>, usize) {
        (self.ratio.to_bits(), std::cmp::Reverse(self.pivot.to_bits()), self.column)
    }
}

#[derive(Debug, Default)]
pub(super) struct Simplex {
    breakpoints: Vec<Breakpoint>,
    /// Roughly the nanoseconds spent, from counts of operations.
    pub(super) work: f64,
}

impl Simplex {
    pub(super) fn optimise(
        &mut self,
        tableau: &mut Tableau,
        cutoff: f64,
        tolerance: f64,
    ) -> Status {
        for _ in 0..200 + 50 * tableau.basic.len() {
            if tableau.objective >= cutoff {
                return Status::CutOff;
            }
            let (mut leaving, mut excess) = (None, tolerance);
            for (row, (variable, value)) in tableau.basic.iter().zip(&tableau.values).enumerate() {
                let (below, above) = (variable.lower - value, value - variable.upper);
                if below > excess || above > excess {
                    (leaving, excess) = (Some((row, below > above)), below.max(above));
                }
            }
            let Some((row, rises)) = leaving else { return Status::Optimal };
            let direction = if rises { 1.0 } else { -1.0 };
            let Some(column) = self.ratio_test(tableau, row, direction, excess - tolerance) else {
                return Status::CutOff;
            };
            let variable = tableau.basic[row];
            let target = if rises { variable.lower } else { variable.upper };
            let change = (target - tableau.values[row])
                / tableau.cells[row * tableau.nonbasic.len() + column];
            tableau.shift(column, change);
            if tableau.objective >= cutoff {
                return Status::CutOff;
            }
            tableau.values[row] = tableau.value(column) + change;
            tableau.basic[row] = std::mem::replace(&mut tableau.nonbasic[column], variable);
            tableau.directions[column] =
                if variable.lower < variable.upper { direction } else { 0.0 };
            self.pivot(tableau, row, column);
        }
        Status::Stalled
    }

    /// Flips the cheapest columns to their other bound while that leaves some of the `excess`, and
    /// returns the next, which is to enter. `None` if all of them together do not suffice.
    fn ratio_test(
        &mut self,
        tableau: &mut Tableau,
        row: usize,
        direction: f64,
        mut excess: f64,
    ) -> Option<usize> {
        let width = tableau.nonbasic.len();
        if self.breakpoints.len() < width {
            self.breakpoints.resize(width, Breakpoint::default());
        }
        let cells = tableau.cells[row * width..][..width].iter().zip(&tableau.directions);
        let mut count = 0;
        for (column, (cell, column_direction)) in cells.enumerate() {
            // Writing every column and advancing past the good ones leaves no branch to mispredict.
            let pivot = direction * cell * column_direction;
            self.breakpoints[count] = Breakpoint { ratio: 0.0, pivot, column };
            count += usize::from(pivot > SMALLEST_PIVOT);
        }
        let points = &mut self.breakpoints[..count];
        for point in &mut *points {
            point.ratio = tableau.reduced_costs[point.column].abs() / point.pivot;
        }
        self.work += (40 + width + 3 * count + 2 * tableau.basic.len()) as f64;
        let range = |column: usize| tableau.nonbasic[column].upper - tableau.nonbasic[column].lower;
        let reach = |point: &Breakpoint| point.pivot * range(point.column);

        // Those before `from` are flipped, and the entering column is before `to`.
        let (mut from, mut to) = (0, count);
        loop {
            let open = &mut points[from..to];
            let last = if from < FEW_FLIPS || open.len() <= 2 * FEW_FLIPS {
                let (first, _) = open.iter().enumerate().min_by_key(|(_, point)| point.key())?;
                open.swap(0, first);
                0
            } else {
                self.work += 6.0 * open.len() as f64;
                open.select_nth_unstable_by_key((open.len() - 1) / 2, Breakpoint::key);
                (open.len() - 1) / 2
            };
            let together: f64 = open[..=last].iter().map(reach).sum();
            if together < excess && (from + last + 1 < to || to == count) {
                (excess, from) = (excess - together, from + last + 1);
            } else if last == 0 {
                break;
            } else {
                to = from + last + 1;
            }
        }
        for column in points[..from].iter().map(|point| point.column) {
            let variable = &tableau.nonbasic[column];
            tableau.shift(column, tableau.directions[column] * (variable.upper - variable.lower));
            tableau.directions[column] *= -1.0;
        }
        self.work += (from * (5 + tableau.basic.len())) as f64;
        Some(points[from].column)
    }

    /// Exchanges the roles of a row and a column in the cells and the reduced costs.
    fn pivot(&mut self, tableau: &mut Tableau, row: usize, column: usize) {
        let width = tableau.nonbasic.len();
        let (before, rest) = tableau.cells.split_at_mut(row * width);
        let (pivot_row, after) = rest.split_at_mut(width);
        let inverse = 1.0 / std::mem::replace(&mut pivot_row[column], -1.0);
        pivot_row.iter_mut().for_each(|cell| *cell *= -inverse);
        let others = before.chunks_exact_mut(width).chain(after.chunks_exact_mut(width));
        let mut changed = 2;
        for cells in others {
            let factor = std::mem::take(&mut cells[column]);
            if factor.abs() > 1e-14 {
                add_multiple(cells, factor, pivot_row);
                changed += 1;
            }
        }
        let factor = std::mem::take(&mut tableau.reduced_costs[column]);
        add_multiple(&mut tableau.reduced_costs, factor, pivot_row);
        self.work += changed as f64 * (8.0 + 0.3 * width as f64);
    }
}
