use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::*;

#[test]
fn scattered_and_newest_first_rows_give_the_clean_result() {
    type Name = fn(usize) -> String;
    let days: [Name; 8] = [
        |day| (day + 5).to_string(),
        |day| format!("{:02}/{:02}/2024", 10 + day % 6, 1 + day / 6),
        |day| format!("2024{:02}{:02}", 1 + day / 6, 1 + day % 6),
        |day| format!("day {day}"),
        |day| format!("{}-W{}", 2023 + day / 6, 7 + day % 6),
        |day| format!("2024-01-01T{day:02}:00+01:00"),
        |day| format!("Q{} {}", 1 + day % 4, 2022 + day / 4),
        |day| {
            let months = "JanFebMarAprMayJunJulAugSepOctNovDec";
            format!("{}-{:02}", &months[(day + 5) % 12 * 3..][..3], (99 + (day + 5) / 12) % 100)
        },
    ];
    let slots: [Name; 3] = [
        |slot| (slot + 8).to_string(),
        |slot| format!("{}:{:02}", 9 + slot / 2, slot % 2 * 30),
        |slot| format!("h{}", slot + 8),
    ];
    for (day, slot) in days.iter().flat_map(|day| slots.map(|slot| (day, slot))) {
        let read = |rows: &[usize]| {
            let line = |&r: &usize| format!("{},{},{},{r}", day(r / 4), slot(r % 4), r * r % 7);
            let mut columns = columns();
            columns.ordered = true;
            scenarios(&lines("day,item,x,price", rows, line), columns)
        };
        let mut rows: Vec<usize> = (0..48).collect();
        let clean = read(&rows);
        let prices = clean.iter().flat_map(|scenario| scenario.truth.costs());
        assert!(prices.copied().eq((0..48).map(f64::from)), "{} {}", day(0), slot(0));
        rows.reverse();
        assert_eq!(meaning(&read(&rows)), meaning(&clean));
        rows.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(1));
        assert_eq!(meaning(&read(&rows)), meaning(&clean));
    }
}

#[test]
fn ids_without_a_plain_order_keep_the_files() {
    let text = "day,item,price\nDec-31,b,1\nDec-31,a,2\nJan-01,a,3\n";
    let found = scenarios(text, columns());
    assert_eq!(ids(&found), ["Dec-31", "Jan-01"]);
    assert_eq!(items(&found[0].instance), ["a", "b"]);
    assert_eq!(found[0].instance.rows(), [1, 0]);
}

#[test]
fn one_day_in_two_spellings_is_one_instance() {
    let found = scenarios("day,item,price\n2024-01-05,a,1\n5 Jan 2024,b,2\n", columns());
    assert_eq!((found.len(), items(&found[0].instance)), (1, vec!["a", "b"]));
}

#[test]
fn faulty_ids_are_refused_with_their_line() {
    let read = |text: &str| solved(text, columns());
    refused(read("day,item,price\n1,a,1\n2,a,1\n1,a,2\n"), &["line 4", "`a` appears twice"]);
    refused(read("day,item,price\n1,a,1\n,b,2\n"), &["line 3", "`day` is empty"]);
    refused(read("day,item,price\n"), &["no rows"]);
}

#[test]
fn a_one_day_file_reads_as_the_training_table_did() {
    let german = schema("day;item;x;price\n13/01/2024;a;0,5;1\n14/01/2024;a;1,5;2\n", columns());
    let american = schema("day;item;x;price\n01/13/2024;a;0.5;1\n01/14/2024;a;1.5;2\n", columns());
    let open = table("day;item;x\n03/04/2024;a;1,234\n04/03/2024;a;1,234\n");
    let first = |schema: &Schema, table: &Table| {
        let instance = schema.due(table, None).unwrap().instances.remove(0);
        (instance.id().to_owned(), instance.features()[0])
    };
    assert_eq!(first(&german, &open), ("04/03/2024".into(), 1.234));
    assert_eq!(first(&american, &open), ("03/04/2024".into(), 1234.0));
    // What the file itself proves comes first.
    assert_eq!(first(&german, &table("day,item,x\n01/31/2024,a,1.5\n")).1, 1.5);
    // Training that settled nothing leaves it open.
    let plain = schema("day,item,x,price\n2024-01-13,a,1,1\n", columns());
    refused(plain.due(&open, None), &["ambiguous", "data.format.decimal"]);
}
