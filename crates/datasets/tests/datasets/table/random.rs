use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::*;

#[test]
fn what_the_csv_crate_writes_reads_back_exactly() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let pieces = ["a", "é", "7", "0", ".", "-", ",", ";", "\"", " ", "\t", "\n", "|", "語"];
    for round in 0..300 {
        let mut builder = csv::WriterBuilder::new();
        let mut writer = builder.delimiter(b",;\t"[round % 3]).from_writer(Vec::new());
        writer.write_record(["text", "value", "more"]).unwrap();
        let (mut texts, mut values) = (Vec::new(), Vec::new());
        for _ in 0..rng.random_range(1..30) {
            let length = rng.random_range(0..40);
            let text: String = (0..length).map(|_| *pieces.choose(&mut rng).unwrap()).collect();
            let value = (rng.random::<f64>() - 0.5) * 10_f64.powi(rng.random_range(-20..20));
            writer.write_record([&text, &format!("{value:?}"), &text]).unwrap();
            texts.push(text.trim().to_owned());
            values.push(value);
        }
        let table = read(writer.into_inner().unwrap()).unwrap();
        assert_eq!(*table.column("value").unwrap().numbers().unwrap(), values);
        let labels = table.column("more").unwrap().labels();
        let cells = labels.codes().iter().map(|&code| &labels.names()[code as usize]);
        assert!(cells.eq(&texts), "round {round}");
    }
}

#[test]
fn any_input_gives_columns_of_equal_length_or_an_error() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
    let pieces: Vec<_> =
        "\n~\n~\n~,~,~;~\t~ ~\"~1~23~2024~.~-~/~:~e~%~€~(~)~Jan~Total~a~#~# ~NA~\r~\0~１~年~T"
            .split('~')
            .collect();
    let mut tables = 0;
    for round in 0..6000 {
        let length = rng.random_range(0..30);
        let text: String = (0..length).map(|_| *pieces.choose(&mut rng).unwrap()).collect();
        let settings = [json!({}), json!({"header_line": 0}), json!({"header_line": 2})];
        let Ok(table) = read_with(&text, settings[round % 3].clone()) else { continue };
        tables += 1;
        for column in table.columns() {
            let rows = table.rows();
            assert_eq!(column.labels().codes().len(), rows, "{text:?}");
            assert_eq!(column.numbers().map_or(rows, |values| values.len()), rows);
            assert_eq!(column.times().ok().flatten().map_or(rows, |times| times.len()), rows);
        }
    }
    assert!(tables > 1000);
}
