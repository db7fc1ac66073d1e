use datasets::table::limits;

use super::{files::gzip, *};

#[test]
fn columns() {
    let header = |count| (0..count).map(|n| format!("c{n}")).collect::<Vec<_>>().join(",");
    assert_eq!(read(header(limits::COLUMNS)).unwrap().columns().len(), limits::COLUMNS);
    assert_says(read(header(limits::COLUMNS + 1)), &["line 1", "20000 columns"]);
}

#[test]
fn cell_and_row_length() {
    let with_cell = |length| read(format!("a,b\n1,{}\n", "x".repeat(length)));
    let longest = with_cell(limits::CELL_BYTES).unwrap().columns()[1].labels();
    assert_eq!(longest.names()[0].len(), limits::CELL_BYTES);
    assert_says(with_cell(limits::CELL_BYTES + 1), &["line 2", "131072 bytes in a cell"]);
    assert_says(with_cell(limits::ROW_BYTES), &["line 2", "bytes in a row"]);
    assert_says(read(format!("a,b\n1,\"2\n{}", "3,4\n".repeat(40_000))), &["line 2", "quote"]);
}

#[test]
fn cells() {
    let header = (0..limits::COLUMNS).map(|n| format!("c{n},")).collect::<String>();
    let rows = "\n".repeat(limits::CELLS / limits::COLUMNS);
    let text = format!("{}\n{}", header.trim_end_matches(','), ",".repeat(limits::COLUMNS - 1));
    let full = format!("\n1{}", ",".repeat(limits::COLUMNS - 1)).repeat(16);
    assert_says(read(text + &full + &rows), &["50000000 cells"]);
}

#[test]
fn file_size() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(limits::BYTES as u64 + 1).unwrap();
    assert_says(Table::read(file.path(), &Format::default()), &["1073741824 bytes"]);
}

#[test]
#[ignore = "takes seconds"]
fn rows_and_decompressed_size() {
    assert_says(read(format!("a\n{}", "1\n".repeat(limits::ROWS + 1))), &["10000000 rows"]);
    let block = gzip(format!("{}\n", "x".repeat(1 << 16)).repeat(16).as_bytes());
    assert_says(read(block.repeat(1025)), &["1073741824 bytes of decompressed data"]);
}
