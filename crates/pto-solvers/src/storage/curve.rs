//! The least cost from each level on, by dynamic programming backwards through the slots.
//!
//! It is piecewise linear, and need not be convex: at a negative price, or where selling pays more
//! than buying costs, a slot would gain by doing both, and may not.

/// What a slot pays for each change of the level, as `[change, cost]` at each bend, by rising change.
/// The first and the last are as far as its power goes.
pub(crate) type Moves = Vec<[f64; 2]>;

/// `[level, cost]` at each bend, by rising level. Levels outside them are not allowed.
#[derive(Debug, Clone)]
pub(crate) struct Curve(Vec<[f64; 2]>);

/// The levels that a store may have.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Levels {
    pub(crate) lowest: f64,
    /// It does not discharge below this.
    pub(crate) reserve: f64,
    pub(crate) highest: f64,
}

/// The value at `x` of the line through `points`, which stays level beyond its ends.
fn at(points: &[[f64; 2]], x: f64) -> f64 {
    let next = points.partition_point(|point| point[0] < x);
    match (points[..next].last(), points.get(next)) {
        (Some(from), Some(to)) => from[1] + (to[1] - from[1]) * ((x - from[0]) / (to[0] - from[0])),
        (one, other) => one.or(other).map_or(0.0, |point| point[1]),
    }
}

/// The `[length, slope]` of each piece of the line through `points`.
fn pieces(points: &[[f64; 2]]) -> impl DoubleEndedIterator<Item = [f64; 2]> + Clone {
    let piece = |pair: &[[f64; 2]]| {
        let length = pair[1][0] - pair[0][0];
        (length > 0.0).then(|| [length, (pair[1][1] - pair[0][1]) / length])
    };
    points.windows(2).filter_map(piece)
}

fn is_convex(points: &[[f64; 2]]) -> bool {
    let slopes = pieces(points).map(|piece| piece[1]);
    slopes.clone().zip(slopes.skip(1)).all(|(left, right)| right >= left - 1e-10 * left.abs())
}

impl Curve {
    /// At the end, the level must be `least` or more, and each unit of it has this `worth`.
    pub(crate) fn closing(levels: Levels, least: f64, worth: f64) -> Self {
        let least = least.max(levels.lowest).min(levels.highest);
        Self(vec![[least, worth * (levels.highest - least)], [levels.highest, 0.0]])
    }

    /// At the end, equal slices of the level have these `worths`, from the lowest slice up.
    pub(crate) fn sliced(levels: Levels, worths: &[f64]) -> Self {
        let slice = (levels.highest - levels.lowest) / worths.len() as f64;
        let point = |at: usize| {
            [
                levels.highest - slice * (worths.len() - at) as f64,
                slice * worths[at..].iter().sum::<f64>(),
            ]
        };
        Self((0..=worths.len()).map(point).collect())
    }

    /// What [`Self::into_numbers`] gave, within `levels`. With no numbers, the end is free.
    pub(crate) fn from_numbers(numbers: &[f64], levels: Levels) -> Self {
        let points = numbers.as_chunks().0;
        let inner =
            points.iter().filter(|point| levels.lowest < point[0] && point[0] < levels.highest);
        let [first, last] = [levels.lowest, levels.highest].map(|level| [level, at(points, level)]);
        Self([first].into_iter().chain(inner.copied()).chain([last]).collect())
    }

    /// The same curve without the levels below `least`.
    pub(crate) fn at_least(mut self, least: f64) -> Self {
        let least = least.min(self.0[self.0.len() - 1][0]);
        if least > self.0[0][0] {
            let first = [least, at(&self.0, least)];
            self.0.retain(|point| point[0] > least);
            self.0.insert(0, first);
        }
        self
    }

    /// The cost at `level` of the curve that has these `numbers`.
    pub(crate) fn cost_at(numbers: &[f64], level: f64) -> f64 {
        at(numbers.as_chunks().0, level)
    }

    pub(crate) fn into_numbers(self) -> Vec<f64> {
        self.0.into_flattened()
    }

    /// The curve before all of `slots`, if this one follows them.
    pub(crate) fn before_all(self, slots: &[Moves], levels: Levels) -> Self {
        slots.iter().rev().fold(self, |later, moves| later.before(moves, levels))
    }

    /// The best level after each of `slots`, from `start`, if this curve follows them.
    pub(crate) fn path(self, slots: &[Moves], levels: Levels, start: f64) -> Vec<f64> {
        let mut curves = vec![self];
        for moves in slots.iter().skip(1).rev() {
            curves.push(curves[curves.len() - 1].before(moves, levels));
        }
        let step = |level: &mut f64, (moves, later): (&Moves, &Self)| {
            *level = later.best(moves, levels, *level);
            Some(*level)
        };
        slots.iter().zip(curves.iter().rev()).scan(start, step).collect()
    }

    /// The levels after a slot from `level` that may be best: where `moves` bend, or this curve does.
    /// Each is given as a change (true) or as a level (false).
    fn choices(
        &self,
        moves: &Moves,
        levels: Levels,
        level: f64,
    ) -> impl Iterator<Item = (bool, f64)> {
        let lowest = (level + moves[0][0]).max(self.0[0][0]).max(levels.reserve.min(level));
        let highest = (level + moves[moves.len() - 1][0]).min(levels.highest);
        let is_allowed = move |after: f64| lowest <= after && after <= highest;
        let bends = &self.0[self.0.partition_point(|point| point[0] < lowest)..];
        let bends = bends.iter().map(|point| point[0]).take_while(move |&after| after <= highest);
        let changes = moves.iter().filter(move |bend| is_allowed(level + bend[0]));
        let reserve = Some(levels.reserve).filter(|&reserve| is_allowed(reserve));
        changes.map(|bend| (true, bend[0])).chain(bends.chain(reserve).map(|after| (false, after)))
    }

    /// The best level after a slot. Among equals it is the nearest, so that a tie means no trade.
    fn best(&self, moves: &Moves, levels: Levels, level: f64) -> f64 {
        let after = |(is_change, number)| if is_change { level + number } else { number };
        let cost = |after: f64| at(moves, after - level) + at(&self.0, after);
        let choices: Vec<[f64; 2]> = self
            .choices(moves, levels, level)
            .map(after)
            .map(|after| [after, cost(after)])
            .collect();
        let least = choices.iter().map(|choice| choice[1]).fold(f64::INFINITY, f64::min);
        let good = least + 1e-11 * (least.abs() + size(moves));
        let good = choices.iter().filter(|choice| choice[1] <= good).map(|choice| choice[0]);
        // A closing level that is out of reach is come as near as can be.
        let nearest = self.0[0][0].min(level + moves[moves.len() - 1][0]).max(level);
        good.min_by(|a, b| (a - level).abs().total_cmp(&(b - level).abs())).unwrap_or(nearest)
    }

    fn before(&self, moves: &Moves, levels: Levels) -> Self {
        let lowest = (self.0[0][0] - moves[moves.len() - 1][0]).max(levels.lowest);
        let is_plain = levels.reserve <= lowest && is_convex(moves) && is_convex(&self.0);
        let points = match is_plain {
            true => self.merged(moves, [lowest, levels.highest]),
            false => self.envelope(moves, levels, lowest),
        };
        Self::tidied(points, 1e-12 * (size(moves) + size(&self.0)))
    }

    /// For convex curves, the pieces of both in the order of their slopes, cut to `ends`.
    fn merged(&self, moves: &Moves, ends: [f64; 2]) -> Vec<[f64; 2]> {
        let mut all: Vec<[f64; 2]> = pieces(&self.0).collect();
        for [length, slope] in pieces(moves) {
            all.insert(all.partition_point(|piece| piece[1] < -slope), [length, -slope]);
        }
        let [rise, cost] = moves[moves.len() - 1];
        let mut points = vec![[self.0[0][0] - rise, self.0[0][1] + cost]];
        for [length, slope] in all {
            let [level, cost] = points[points.len() - 1];
            points.push([level + length, cost + slope * length]);
        }
        let [first, last] = ends.map(|level| [level, at(&points, level)]);
        points.retain(|point| ends[0] < point[0] && point[0] < ends[1]);
        points.insert(0, first);
        points.push(last);
        points
    }

    /// Between two levels from which a bend of `moves` leads to a bend of this curve, each choice's
    /// cost is a line. The new curve is the lowest of those lines.
    fn envelope(&self, moves: &Moves, levels: Levels, lowest: f64) -> Vec<[f64; 2]> {
        let bends = self.0.iter().map(|point| point[0]).chain([levels.reserve]);
        let mut grid: Vec<f64> =
            bends.flat_map(|level| moves.iter().map(move |bend| level - bend[0])).collect();
        grid.retain(|&level| lowest < level && level < levels.highest);
        grid.extend([lowest, levels.highest]);
        grid.sort_by(f64::total_cmp);
        let (mut points, mut lines) = (Vec::new(), Vec::new());
        for ends in grid.windows(2).filter(|ends| ends[1] - ends[0] > 1e-12 * ends[1]) {
            let line = |(is_change, number): (bool, f64)| {
                [ends[0], ends[1]].map(|level| {
                    let after = if is_change { level + number } else { number };
                    at(moves, after - level) + at(&self.0, after)
                })
            };
            lines.clear();
            lines.extend(self.choices(moves, levels, ends[0].midpoint(ends[1])).map(line));
            lowest_of(&lines, |share, cost| {
                points.push([ends[0] + share * (ends[1] - ends[0]), cost])
            });
        }
        if points.is_empty() {
            points = vec![[lowest, 0.0], [levels.highest, 0.0]];
        }
        let last = points.len() - 1;
        (points[0][0], points[last][0]) = (lowest, levels.highest);
        points
    }

    /// The curve through `points` that ends at a cost of 0, without the bends that are `rounding`.
    fn tidied(points: Vec<[f64; 2]>, rounding: f64) -> Self {
        let (mut kept, end) =
            (Vec::<[f64; 2]>::with_capacity(points.len()), points[points.len() - 1][1]);
        for [level, cost] in points {
            let point = [level, cost - end];
            while let [.., before, middle] = kept[..]
                && (middle[0] >= level
                    || (at(&[before, point], middle[0]) - middle[1]).abs() <= rounding)
            {
                kept.pop();
            }
            kept.push(point);
        }
        Self(kept)
    }
}

/// The size of the costs among `points`.
fn size(points: &[[f64; 2]]) -> f64 {
    points.iter().map(|point| point[1].abs()).fold(0.0, f64::max)
}

/// Gives `bend` each corner of the lowest of `lines`, which are their values at 0 and at 1.
fn lowest_of(lines: &[[f64; 2]], mut bend: impl FnMut(f64, f64)) {
    let by_start = |a: &&[f64; 2], b: &&[f64; 2]| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1]));
    let Some(mut line) = lines.iter().min_by(by_start) else { return };
    let mut share = 0.0;
    loop {
        bend(share, line[0] + share * (line[1] - line[0]));
        let crossing = |other: &[f64; 2]| {
            let above = (other[0] - line[0]).max(0.0);
            (above / (above + line[1] - other[1])).max(share).min(1.0)
        };
        let lower =
            lines.iter().filter(|other| other[1] < line[1]).map(|other| (crossing(other), other));
        match lower.min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some(next) => (share, line) = next,
            None => return bend(1.0, line[1]),
        }
    }
}
