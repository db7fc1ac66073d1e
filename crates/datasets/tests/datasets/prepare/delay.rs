//! Nothing is learned from a target that `data.delay` has yet to reveal.

use datasets::{Encoding, EncodingOptions, Every, Lags};

use super::*;

fn delayed(delay: usize) -> Columns {
    let mut columns = columns();
    (columns.delay, columns.series) = (Some(delay), Some("shop".into()));
    columns.ignored.push("fold".into());
    columns
}

/// Thirty days of two shops. On the `spoiled` day, item a is far dearer in the first shop.
fn shops(spoiled: usize, fold: impl Fn(usize) -> &'static str) -> String {
    lines("day,shop,item,fold,price", 0..120, |row| {
        let (day, shop, item) = (row / 4, ["x", "y"][row / 2 % 2], ["a", "b"][row % 2]);
        let price = row % 2 + day % 3 + if row == 4 * spoiled { 5 } else { 0 };
        format!("{day},{shop},{item},{},{price}", fold(day))
    })
}

fn in_order(day: usize) -> &'static str {
    ["train", "validation", "test"][usize::from(day >= 18) + usize::from(day >= 24)]
}

/// The days in each part and gap, in the order of time.
fn days(splits: &Splits) -> [usize; 5] {
    let times: Vec<usize> = splits.all().map(|day| day.instance.time().parse().unwrap()).collect();
    assert!(times.is_sorted());
    let Splits { train, train_gap, validation, validation_gap, test, .. } = splits;
    [train, train_gap, validation, validation_gap, test].map(|part| part.len() / 2)
}

#[test]
fn every_kind_of_split_leaves_the_gaps() {
    let text = shops(99, in_order);
    let split = |delay, split: &Split| divided(&text, delayed(delay), split);
    let shares = Split::Shares([0.6, 0.2, 0.2]);
    let stated = [Split::From(["18".into(), "24".into()]), Split::Column("fold".into())];
    for stated in &stated {
        assert_eq!(days(&split(1, stated).unwrap()), [18, 0, 6, 0, 6]);
        assert_eq!(days(&split(3, stated).unwrap()), [16, 2, 4, 2, 6]);
        refused(split(7, stated), &["none for validation", "data.delay"]);
    }
    assert_eq!(days(&split(1, &shares).unwrap()), [18, 0, 6, 0, 6]);
    assert_eq!(days(&split(3, &shares).unwrap()), [14, 2, 6, 2, 6]);
    assert_eq!(days(&split(7, &shares).unwrap()), [6, 6, 6, 6, 6]);

    let loader = Loader::new(delayed(3), cheapest(1));
    let walk = loader.walk(&table(&text)).unwrap();
    let windows = walk.windows(Some("22"), Some(&Every::Instances(8)), None).unwrap();
    assert_eq!(days(&walk.load(&windows[0], 0.25, false).unwrap().splits), [13, 2, 5, 0, 8]);
    let all = loader.with_all_rows(true).load(&table(&text), &shares).unwrap();
    assert_eq!(days(&all.splits), [24, 0, 6, 0, 0]);
}

#[test]
fn an_effect_reaches_every_series_only_once_its_target_is_known() {
    for delay in [1, 3] {
        let inputs = |spoiled| {
            let mut options = EncodingOptions::default();
            options.items = true;
            let clean = scenarios(&shops(99, in_order), delayed(delay));
            let train = scenarios(&shops(spoiled, in_order), delayed(delay));
            let inputs = Encoding::fit(&clean, options).unwrap().encode_training(&train).unwrap();
            inputs.iter().map(|input| format!("{input:?}")).collect::<Vec<_>>()
        };
        let (clean, spoiled) = (inputs(99), inputs(10));
        let changed = (0..60).filter(|&at| clean[at] != spoiled[at]);
        assert!(changed.eq(2 * (10 + delay)..60), "delay {delay}");
    }
}

#[test]
fn a_split_column_out_of_time_order_is_refused_where_the_past_is_read() {
    let text = shops(99, |day| ["train", "validation", "test"][day % 3]);
    let (mut columns, split) = (delayed(1), Split::Column("fold".into()));
    assert_eq!(divided(&text, columns.clone(), &split).unwrap().test.len(), 20);
    columns.lags = Some(Lags::new(&[1], 1).unwrap());
    refused(divided(&text, columns.clone(), &split), &["line 14", "`fold`", "out of time order"]);
    assert_eq!(divided(&shops(99, in_order), columns, &split).unwrap().test.len(), 12);
}
