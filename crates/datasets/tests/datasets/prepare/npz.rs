use std::io::{Cursor, Write};

use super::wide::wide;
use super::*;

/// A name, NumPy's type code, whether it is in Fortran order, a shape, and the bytes.
type Array<'a> = (&'a str, &'a str, bool, &'a str, Vec<u8>);

fn archive(arrays: &[Array]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, kind, is_fortran, shape, bytes) in arrays {
        let order = if *is_fortran { "True" } else { "False" };
        let head = format!("{{'descr': '{kind}', 'fortran_order': {order}, 'shape': {shape}, }}");
        zip.start_file(format!("{name}.npy"), zip::write::SimpleFileOptions::default()).unwrap();
        let head = format!("{head:<117}\n");
        zip.write_all(&[b"\x93NUMPY\x01\x00\x76\x00", head.as_bytes(), bytes].concat()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn read(bytes: &[u8], item_columns: &[&str]) -> datasets::Result<Vec<String>> {
    let table = Table::from_bytes("t.npz", bytes, &Format::default())?;
    let schema = fitted(&table, wide("", "c", item_columns), cheapest(1))?;
    Ok(meaning(&schema.scenarios(&table)?.scenarios))
}

fn costs() -> Array<'static> {
    ("c", "<f8", false, "(2, 2)", [1.234, 2.0, 3e-9, 4.0].map(f64::to_le_bytes).concat())
}

#[test]
fn arrays_of_any_number_type_and_order_give_the_tables_result() {
    let text = "x0,x1,x2,c0,c1\n1,2,3,1.234,2\n4,5,6,3e-9,4\n";
    let expected = meaning(&scenarios(text, wide("", "c*", &[])));
    let features = [
        ("<f4", false, [1., 2., 3., 4., 5., 6.].map(f32::to_le_bytes).concat()),
        (">i8", true, [1, 4, 2, 5, 3, 6].map(i64::to_be_bytes).concat()),
        ("|u1", false, vec![1, 2, 3, 4, 5, 6]),
    ];
    for (kind, is_fortran, bytes) in features {
        let bytes = archive(&[("x", kind, is_fortran, "(2, 3)", bytes), costs()]);
        assert_eq!(read(&bytes, &[]).unwrap(), expected);
    }
}

#[test]
fn a_third_axis_holds_each_items_own_features() {
    let long = "day,item,u,v,price\n0,0,1,2,1.234\n0,1,3,4,2\n1,0,5,6,3e-9\n1,1,7,8,4\n";
    for (is_fortran, values) in
        [(false, [1, 2, 3, 4, 5, 6, 7, 8]), (true, [1, 5, 3, 7, 2, 6, 4, 8])]
    {
        let bytes = archive(&[("x", "|u1", is_fortran, "(2, 2, 2)", values.to_vec()), costs()]);
        assert_eq!(read(&bytes, &["x0", "x1"]).unwrap(), meaning(&scenarios(long, columns())));
    }
}

#[test]
fn what_is_not_a_table_of_numbers_is_refused() {
    let with = |array: Array| read(&archive(&[costs(), array]), &[]);
    refused(with(("w", "|u1", false, "(3,)", vec![1, 2, 3])), &["\"w\" has 3 rows", "data.items"]);
    refused(with(("x", "|O", false, "(2,)", vec![0; 16])), &["plain numbers"]);
    refused(with(("x", "<f8", false, "(2, 2)", vec![0; 8])), &["cut short"]);
    refused(with(("x", "<f8", false, "(2, 9999999999)", vec![])), &["limit"]);
    for bracket in ["{", "[", "("] {
        refused(with(("x", "<f8", false, &bracket.repeat(60), vec![])), &["plain numbers"]);
    }
    let whole = archive(&[costs()]);
    refused(read(&whole[..whole.len() - 30], &[]), &["cut short"]);
}
