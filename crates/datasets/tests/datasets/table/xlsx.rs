use std::io::{Cursor, Write};

use zip::{ZipWriter, write::SimpleFileOptions};

use super::*;

const SHEET: &str = "'day|'item|'price|'load|'open
@45304|'Café A|12.5|1234.5|TRUE
@45304|'007|-3.75|23456.25|FALSE
@45325|'Beta||987|TRUE";

/// A worksheet from rows of cells: 'text, @date, =formula, TRUE, a number, or ^ to merge upwards.
fn worksheet(rows: &str) -> String {
    let (mut data, mut merged) = (String::new(), String::new());
    for (line, row) in rows.lines().zip(1..) {
        data += &format!("<row r=\"{row}\">");
        for (cell, column) in line.split('|').zip('A'..).filter(|cell| !cell.0.is_empty()) {
            let rest = match cell.split_at(1) {
                ("'", text) => format!("t=\"inlineStr\"><is><t>{text}</t></is>"),
                ("@", days) => format!("s=\"1\"><v>{days}</v>"),
                ("=", formula) => format!("><f>{formula}</f>"),
                ("T" | "F", _) => format!("t=\"b\"><v>{}</v>", u8::from(cell == "TRUE")),
                ("^", _) => {
                    merged += &format!("<mergeCell ref=\"{column}{}:{column}{row}\"/>", row - 1);
                    continue;
                }
                _ => format!("><v>{cell}</v>"),
            };
            data += &format!("<c r=\"{column}{row}\" {rest}</c>");
        }
        data += "</row>";
    }
    format!("<worksheet><sheetData>{data}</sheetData><mergeCells>{merged}</mergeCells></worksheet>")
}

fn workbook(sheets: &[(&str, &str)]) -> Vec<u8> {
    const TYPES: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |path: &str, text: &str| {
        zip.start_file(path, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    };
    let link = |id: &str, kind: &str, target: &str| {
        format!("<Relationship Id=\"{id}\" Type=\"{TYPES}/{kind}\" Target=\"{target}\"/>")
    };
    let (mut list, mut links) = (String::new(), String::new());
    for (name, rows) in sheets {
        add(&format!("xl/worksheets/{name}.xml"), &worksheet(rows));
        list += &format!("<sheet name=\"{name}\" r:id=\"{name}\"/>");
        links += &link(name, "worksheet", &format!("worksheets/{name}.xml"));
    }
    let root = link("book", "officeDocument", "xl/workbook.xml");
    add("[Content_Types].xml", "<Types/>");
    add("_rels/.rels", &format!("<Relationships>{root}</Relationships>"));
    add(
        "xl/workbook.xml",
        &format!("<workbook xmlns:r=\"{TYPES}\"><sheets>{list}</sheets></workbook>"),
    );
    add("xl/_rels/workbook.xml.rels", &format!("<Relationships>{links}</Relationships>"));
    let formats = "<xf numFmtId=\"0\"/><xf numFmtId=\"22\"/>";
    add("xl/styles.xml", &format!("<styleSheet><cellXfs>{formats}</cellXfs></styleSheet>"));
    zip.finish().unwrap().into_inner()
}

fn read_sheet(rows: &str) -> Result<Table, TableError> {
    read(workbook(&[("Data", rows)]))
}

#[test]
fn a_sheet_gives_the_clean_result() {
    assert_clean(read_sheet(SHEET));
    assert_clean(read_sheet(&SHEET.replace("@45304|'007", "^|'007")));
    assert_clean(read_sheet(&SHEET.replace("12.5", "'12,5").replace("@45325", "'3 Feb 2024")));
    let framed = format!("'Prices\n\n{SHEET}\n'Total||8.75").replace('\n', "\n|");
    assert_clean(read_sheet(&framed));
    assert_eq!(read_sheet(&framed).unwrap().place(0), "t.csv, sheet \"Data\", row 4");
}

#[test]
fn stored_numbers_and_times_are_never_ambiguous() {
    let book = workbook(&[("Data", "'x|'t\n1.234|@45304.999999999\n2|@45304.020833333")]);
    let table = read_with(book, json!({"decimal": ","})).unwrap();
    assert_eq!(*table.columns()[0].numbers().unwrap(), [1.234, 2.0]);
    assert_eq!(table.columns()[1].labels().names(), ["2024-01-14", "2024-01-13 00:30:00"]);
}

#[test]
fn the_sheet_is_chosen_or_asked_for() {
    assert_clean(read(workbook(&[("Notes", "'Read me"), ("Data", SHEET), ("Spare", "")])));
    let two = workbook(&[("Old", "'a|'b\n1|2"), ("New", SHEET)]);
    assert_says(read(&two), &["data.format.sheet", "\"Old\", \"New\""]);
    assert_clean(read_with(&two, json!({"sheet": "new"})));
    assert_says(read_with(&two, json!({"sheet": "Next"})), &["no sheet \"Next\"", "\"Old\""]);
}

#[test]
fn faults() {
    let table = read_sheet(&SHEET.replace("987", "=D2+1")).unwrap();
    assert_says(table.column("load").unwrap().numbers(), &["row 4", "=D2+1", "formula"]);
    assert_says(read(&workbook(&[("Data", SHEET)])[..300]), &["cut short"]);
    assert_says(read_sheet(""), &["empty"]);
}
