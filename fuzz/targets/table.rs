//! Every table reader, each reading of each column, the guesses of `init`, and loading by them.
#![no_main]

use datasets::table::{Format, Table};
use datasets::{Columns, Encoding, EncodingOptions, Lags, Period, ProblemSpec, Loader, TopKSpec};
use pto_solvers::Sense;

libfuzzer_sys::fuzz_target!(init: apoc_fuzz::allow_caught_panics(), |bytes: &[u8]| {
    let Ok(table) = Table::from_bytes("table", bytes, &Format::default()) else { return };
    for column in table.columns() {
        let _ = (column.kind(), column.labels(), column.numbers(), column.stamps());
        let _ = (column.times_of_day(), column.is_codes(), column.is_index());
        let _ = table.column(column.name());
    }
    let _ = datasets::Guess::new(&table, Columns::default(), &[]);
    let [first, .., last] = table.columns() else { return };
    let mut columns = Columns::new(first.name(), last.name());
    let choice = |bit: usize| bytes.len() >> bit & 1 == 1;
    columns.ordered = choice(0);
    columns.period = choice(1).then_some(Period::Day);
    columns.item = choice(2).then(|| table.columns()[1].name().into());
    columns.lags = Lags::new(&[1], 1).ok().filter(|_| choice(3));
    let problem = ProblemSpec::TopK(TopKSpec::new(1, Sense::Min));
    let loaded = Loader::new(columns, problem).solve(&table);
    if let Ok((_, loaded)) = loaded {
        let encoding = Encoding::fit(&loaded.scenarios, EncodingOptions::default());
        let _ = encoding.and_then(|encoding| encoding.encode(&loaded.scenarios[0].instance));
    }
});
