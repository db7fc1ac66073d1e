//! An instance's features by the user's own columns, so that one column at a time can be varied.

use std::ops::Range;

use crate::features::holidays;
use crate::{Instance, Schema};

/// All that a predictor reads of one column.
#[derive(Debug, Clone, PartialEq)]
pub struct Source {
    name: String,
    numbers: Vec<Range<usize>>,
    codes: Vec<usize>,
    /// Whether it also names the items, and so gives each its place.
    names_items: bool,
}

impl Source {
    /// The column's name, or `past NAME` for what comes from its earlier values.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it also names the items.
    pub fn names_items(&self) -> bool {
        self.names_items
    }

    /// The values of all `sources`, to be varied at once. The items keep their places.
    pub fn together(sources: &[&Self]) -> Self {
        Self {
            name: String::new(),
            numbers: sources.iter().flat_map(|source| source.numbers.iter().cloned()).collect(),
            codes: sources.iter().flat_map(|source| source.codes.iter().copied()).collect(),
            names_items: false,
        }
    }

    /// Whether it tells any two items of `instance` apart.
    pub fn varies_in(&self, instance: &Instance) -> bool {
        let number =
            |item: usize, at: usize| instance.features[item * instance.width() + at].to_bits();
        let differs = |item: usize| {
            self.numbers.iter().cloned().flatten().any(|at| number(item, at) != number(0, at))
                || self.codes.iter().any(|&at| instance.code(item, at) != instance.code(0, at))
        };
        self.names_items || (1..instance.items.len()).any(differs)
    }

    /// `instance`, with each item's value in this column taken from the item that `donor` gives.
    ///
    /// If the column names the items, each item also moves `shift` places on, and takes the name
    /// that it finds there. [`Self::restore`] puts their predictions back.
    pub fn vary<'a>(
        &self,
        instance: &Instance,
        mut donor: impl FnMut(usize) -> (&'a Instance, usize),
        shift: usize,
    ) -> Instance {
        let (mut varied, size) = (instance.clone(), instance.items.len());
        let (width, codes) = (instance.width(), instance.code_count());
        for item in 0..size {
            let (other, from) = donor(item);
            for range in &self.numbers {
                varied.features[item * width..][range.clone()]
                    .copy_from_slice(&other.features[from * width..][range.clone()]);
            }
            for &code in &self.codes {
                varied.codes[item * codes + code] = other.codes[from * codes + code];
            }
        }
        if self.names_items {
            varied.features.rotate_right(shift % size * width);
            varied.codes.rotate_right(shift % size * codes);
        }
        varied
    }

    /// Brings the `predictions` for these many `items`, which were varied with `shift`, into their order.
    pub fn restore(&self, predictions: &mut [f64], items: usize, shift: usize) {
        if self.names_items && items > 0 {
            predictions.rotate_left(shift % items * (predictions.len() / items));
        }
    }
}

impl Schema {
    /// The columns behind the features of its instances.
    pub fn sources(&self) -> Vec<Source> {
        let (columns, mut sources) = (&self.columns, Vec::new());
        let past = |name: &str| format!("past {name}");
        let mut widths: Vec<(String, usize)> = self
            .features
            .iter()
            .map(|feature| (feature.column().into(), feature.width()))
            .collect();
        widths.extend(columns.lags.iter().map(|lags| (past(&columns.target), lags.list().len())));
        widths.extend(columns.counts_rows().then(|| ("count of rows".into(), 1)));
        widths.extend(columns.holidays.map(|_| ("holidays".into(), holidays::WIDTH)));
        if let Some(history) = &columns.history {
            widths.extend(history.sources(&columns.targets()).into_iter().map(|(name, width)| {
                (
                    if history.drivers.iter().any(|driver| driver == name) {
                        name.into()
                    } else {
                        past(name)
                    },
                    width,
                )
            }));
        }
        let (mut start, mut codes) = (0, 0..);
        for (name, width) in widths {
            let source = named(&mut sources, name);
            match width {
                0 => source.codes.extend(codes.next()),
                _ => source.numbers.push(start..start + width),
            }
            start += width;
        }
        let items = match &columns.item {
            Some(name) if columns.wide.is_none() => name,
            None if columns.period.is_some() => &columns.instance,
            _ => "item",
        };
        named(&mut sources, items.into()).names_items = true;
        sources
    }
}

fn named(sources: &mut Vec<Source>, name: String) -> &mut Source {
    let at = sources.iter().rposition(|source| source.name == name).unwrap_or_else(|| {
        sources.push(Source { name, numbers: Vec::new(), codes: Vec::new(), names_items: false });
        sources.len() - 1
    });
    &mut sources[at]
}
