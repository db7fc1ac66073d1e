//! The columns that most moved each item against the others.
//!
//! A column's effect on an item is its prediction, less its mean prediction when that column's values
//! are handed round the instance. What moves all items alike has no effect.

use datasets::{Instance, Source};
use pto_train::Result;

use super::Reason;

const REASONS: usize = 3;
/// Each item is given the values of at most this many others.
const DONORS: usize = 24;
/// An effect below this share of the predictions' range is no reason.
const LEAST: f64 = 0.005;
/// A prediction reads every column, so measuring each would take the square of their number. At most
/// this many are measured,
const MEASURED: usize = 24;
/// and they are found by varying this many sets of columns in each round.
const SETS: usize = 128;

/// One instance, and what the model predicts for it.
struct Probe<'a, P> {
    predict: &'a mut P,
    instance: &'a Instance,
    predicted: Vec<f64>,
}

impl<P: FnMut(&Instance) -> Result<Vec<f64>>> Probe<'_, P> {
    /// The effect of `source` on each item, when the item takes the value of each that is one of `shifts` on.
    fn effects(&mut self, source: &Source, shifts: &[usize]) -> Result<Vec<f64>> {
        let (instance, mut effects) = (self.instance, self.predicted.clone());
        let size = effects.len();
        for &shift in shifts {
            let varied = source.vary(instance, |item| (instance, (item + shift) % size), shift);
            let mut others = (self.predict)(&varied)?;
            source.restore(&mut others, size, shift);
            for (effect, other) in effects.iter_mut().zip(others) {
                *effect -= other / shifts.len() as f64;
            }
        }
        let mean = effects.iter().sum::<f64>() / size as f64;
        Ok(effects.into_iter().map(|effect| effect - mean).collect())
    }

    /// Those of `sources` that are worth measuring. Each round keeps the sets that moved an item most.
    fn screen<'s>(&mut self, mut sources: Vec<&'s Source>) -> Result<Vec<&'s Source>> {
        // Far from a half or a third of the items, which would pass over a column with that period.
        let shift = (self.predicted.len() * 38 / 100).max(1);
        while sources.len() > MEASURED {
            let count = sources.len().min(SETS);
            let mut sets = Vec::new();
            for at in 0..count {
                let set = &sources[at * sources.len() / count..(at + 1) * sources.len() / count];
                let effects = self.effects(&Source::together(set), &[shift])?;
                sets.push((effects.into_iter().map(f64::abs).fold(0.0, f64::max), set));
            }
            sets.sort_by(|a, b| b.0.total_cmp(&a.0));
            sources = sets[..MEASURED].iter().flat_map(|set| set.1).copied().collect();
        }
        Ok(sources)
    }
}

pub(super) fn of_items(
    predict: &mut impl FnMut(&Instance) -> Result<Vec<f64>>,
    sources: &[Source],
    instance: &Instance,
) -> Result<Vec<Vec<Reason>>> {
    let predicted = predict(instance)?;
    let (size, donors) = (predicted.len(), DONORS.min(predicted.len() - 1));
    let shifts: Vec<usize> = (1..=donors).map(|step| step * size / (donors + 1)).collect();
    let range = predicted.iter().copied().fold(f64::MIN, f64::max)
        - predicted.iter().copied().fold(f64::MAX, f64::min);
    let (mut probe, mut reasons) = (Probe { predict, instance, predicted }, vec![Vec::new(); size]);
    let varying = sources.iter().filter(|source| donors > 0 && source.varies_in(instance));
    let (names, columns): (Vec<_>, Vec<_>) = varying.partition(|source| source.names_items());
    for source in probe.screen(columns)?.into_iter().chain(names) {
        for (of_item, effect) in reasons.iter_mut().zip(probe.effects(source, &shifts)?) {
            if effect.abs() > LEAST * range {
                of_item.push(Reason { column: source.name().into(), effect });
                of_item.sort_by(|a, b| b.effect.abs().total_cmp(&a.effect.abs()));
                of_item.truncate(REASONS);
            }
        }
    }
    Ok(reasons)
}

#[cfg(test)]
mod tests {
    use datasets::table::{Format, Table};
    use datasets::{Columns, Loader, ProblemSpec, TopKSpec};
    use pto_solvers::Sense;
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    /// How many cells are read to explain 24 items of this `width`, of which three columns matter.
    fn cells_read(width: usize) -> usize {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        let mut text: String = (0..width).map(|column| format!("f{column},")).collect();
        text += "day,price\n";
        for _ in 0..24 {
            text.extend((0..width).map(|_| format!("{:.3},", random.random::<f64>())));
            text += "1,1\n";
        }
        let table = Table::from_bytes("t.csv", text.as_bytes(), &Format::default()).unwrap();
        let problem = ProblemSpec::TopK(TopKSpec::new(1, Sense::Min));
        let (schema, solved) =
            Loader::new(Columns::new("day", "price"), problem).solve(&table).unwrap();
        let (planted, mut cells) = ([3, width / 2, width - 1], 0);
        let value = |row: &[f64]| {
            planted.map(|at| row[at]).iter().sum::<f64>() + 1e-3 * row.iter().sum::<f64>()
        };
        let mut predict = |instance: &Instance| {
            cells += instance.features().len();
            Ok(instance.features().chunks(width).map(value).collect())
        };
        let reasons =
            of_items(&mut predict, &schema.sources(), &solved.scenarios[0].instance).unwrap();
        let mut found: Vec<&str> = reasons.iter().flatten().map(|reason| &*reason.column).collect();
        found.sort_by_key(|name| name[1..].parse::<usize>().unwrap());
        found.dedup();
        assert_eq!(found, planted.map(|at| format!("f{at}")));
        cells
    }

    #[test]
    fn ten_times_the_columns_are_under_fifteen_times_the_work_and_the_reasons_are_found() {
        let [few, many] = [60, 600].map(cells_read);
        assert!(many < 15 * few, "{few}, {many}");
    }
}
