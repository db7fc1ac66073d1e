use super::*;

fn each_line(change: impl Fn(&str) -> String) -> String {
    CLEAN.lines().map(|line| change(line) + "\n").collect()
}

#[test]
fn any_usual_delimiter() {
    for delimiter in [";", "\t", "|", ", ", " ; "] {
        assert_clean(read(CLEAN.replace(',', delimiter)));
    }
    assert_clean(read(format!("sep=:\n{}", CLEAN.replace(',', ":"))));
    assert_clean(read_with(CLEAN.replace(',', "~"), json!({"delimiter": "~"})));
    assert_clean(read(CLEAN.replace(',', ";").replace('.', ",")));
    assert_says(read_with(CLEAN, json!({"delimiter": "é"})), &["data.format.delimiter"]);
}

#[test]
fn runs_of_spaces_with_quotes_and_a_commented_header() {
    let spaced = CLEAN.replace("Café A", "\"Café A\"").replace(",,", ",NaN,").replace(',', "   ");
    for mark in ["", "#", "# ", "  "] {
        assert_clean(read(format!("{mark}{spaced}")));
    }
    assert_clean(read(spaced.replace('.', ",")));
    assert_says(read(spaced.replace("NaN", "")), &["line 4", "write NA"]);
}

#[test]
fn quotes() {
    for between in ["\",\"", "\", \"", " \" , \" "] {
        assert_clean(read(each_line(|line| format!("\"{}\"", line.replace(',', between)))));
    }
    let table = read("a,b\n\"x, \"\"y\"\"\nz\",1\n5\" nail,2\n\"Big\" one,3\n").unwrap();
    assert_eq!(table.columns()[0].labels().names(), ["x, \"y\"\nz", "5\" nail", "\"Big\" one"]);
    assert_eq!(table.place(1), "t.csv, line 4");
    assert_says(read(CLEAN.replace("007", "\"007")), &["line 3", "never closed"]);
    assert_says(read("a,b\n\"x,1\ny,2\n\"z\",3\n"), &["line 2", "never closed"]);
}

#[test]
fn titles_above_the_header() {
    let titles = [
        "Price list\n\n",
        "Price list,,,,\n,,,,\n",
        "Prices, loads; and more\nExported,2024-03-01\nRows,3\n",
        "Exported,2024-03-01,,,\n",
        "# made by a, b, c and d\n# 2024\n",
        "What,,Figures,,\n",
        "what,what,figures,figures,figures\n",
        "one\ntwo\nthree\nfour\nfive\nsix\n",
        "The price list of May\n",
    ];
    for title in titles {
        assert_clean(read(format!("{title}{CLEAN}")));
    }
    let narrow = read("Source,ERP\nExported,2024-03-01\n\nitem,price\na,1\nb,2\n").unwrap();
    assert_eq!((names(&narrow), narrow.rows()), (vec!["item", "price"], 2));
    let odd = format!("\"1,2,3,4,5\n{CLEAN}");
    assert_clean(read_with(&odd, json!({"header_line": 2})));
    assert_says(
        read_with(CLEAN, json!({"header_line": 9})),
        &["line 9", "data.format.header_line"],
    );
}

#[test]
fn rows_that_are_not_data() {
    for row in ["", "   ", ",,,,", "# checked", "day,item,price,load,open"] {
        assert_clean(read(CLEAN.replace("false\n", &format!("false\n{row}\n"))));
    }
    for row in [",,[EUR],kWh,", "-,-,€/MWh,%,-", "---,---,---,---,---"] {
        assert_clean(read(CLEAN.replace("open\n", &format!("open\n{row}\n"))));
    }
    for foot in ["\nSource: the shop\n", ",,,,\nSource: the shop,,,,\n", "(3 rows)\n", "\x1a"] {
        assert_clean(read(format!("{CLEAN}{foot}")));
    }
    assert_clean(read(format!("```csv\n{CLEAN}```\n")));
    let wordy = read(CLEAN.replace("open\n", "open\n,,euros,tonnes,\n")).unwrap();
    assert_says(wordy.column("load").unwrap().numbers(), &["line 2", "units"]);
}

#[test]
fn a_total_is_dropped_only_if_it_adds_up() {
    assert_clean(read(format!("{CLEAN}Total,,8.75,,\n")));
    assert_says(read(format!("{CLEAN}Average,,4.375,,\n")), &["line 5", "summary"]);
    assert_eq!(read("firm,price\nShell,30\nBP,5\nTotal,60\n").unwrap().rows(), 3);
}

#[test]
fn trailing_delimiters_and_unnamed_columns() {
    assert_clean(read(each_line(|line| format!("{line},,"))));
    assert_clean(read(CLEAN.replace("open", "open,")));
    assert_clean(read(CLEAN.replace("e\n", "e,\n")));
    assert_clean(read(each_line(|line| format!("| {} |", line.replace(',', " | ")))));
    assert_eq!(names(&read(",a\n0,1.5\n1,2.5\n").unwrap()), ["column 1", "a"]);
}

#[test]
fn headers_in_another_case_or_with_spaces() {
    assert_clean(read(CLEAN.replace("day,item,price", " DAY ,Item\u{a0}, Price")));
}

#[test]
fn a_row_of_the_wrong_length_is_refused() {
    assert_says(read(CLEAN.replace("1234.5", "1,234.5")), &["line 2", "6 cells", "quotes"]);
    assert_says(read(&CLEAN[..CLEAN.len() - 9]), &["line 4", "4 cells", "cut short"]);
    assert_says(read(format!("{CLEAN}2024-0")), &["line 5", "1 cell,"]);
    assert_says(read("a,b,c\nx,5,\ny,1,234,\nz,6,7\n"), &["line 3", "4 cells"]);
    assert_says(read("a,b\nx,1,5\ny,2,5\nz,3,5\n"), &["line 2", "3 cells"]);
}

#[test]
fn a_missing_header_is_noticed() {
    let body = CLEAN.split_once('\n').unwrap().1;
    assert_says(read(body), &["line 1", "data.format.header_line = 0"]);
    assert_says(read("1.5 2\n3 4\n"), &["line 1", "data.format.header_line = 0"]);
    let table = read_with(body, json!({"header_line": 0})).unwrap();
    assert_eq!((names(&table)[4], table.rows()), ("column 5", 3));
}

#[test]
fn numbers_and_dates_may_be_names() {
    for text in [
        "day,10,20\n2024-01-01,5,6\n",
        "0,1,2\n0.5,0.1,0.2\n",
        "firm,2020,2021\na,5,6\n",
        "firm,2024-01-01,2024-01-02\na,5,6\n",
    ] {
        assert_eq!(names(&read(text).unwrap()).join(","), text.lines().next().unwrap());
    }
}

#[test]
fn one_column_or_only_text_or_no_rows() {
    assert_eq!(*read("price\n1,5\n2,25\n").unwrap().columns()[0].numbers().unwrap(), [1.5, 2.25]);
    for (text, expected, rows) in [
        ("unit price\n1\n2\n", "unit price", 2),
        ("when\n2024-01-01 10:00\n2024-01-01 11:00\n", "when", 2),
        ("name\nNew York\nSan Jose\n", "name", 2),
        ("from,to\na,b\n\nb,c\n", "from+to", 2),
        ("from,to\na,b\n\nb,c\nc,1\n", "from+to", 3),
        ("id,price\na,NA\n\nb,NA\nc,1\n", "id+price", 3),
        ("a;b\n", "a+b", 0),
    ] {
        let table = read(text).unwrap();
        assert_eq!((names(&table).join("+").as_str(), table.rows()), (expected, rows), "{text}");
    }
    assert_says(read(" \n\n"), &["t.csv", "empty"]);
}

#[test]
fn places_count_every_line() {
    let table = read("Title\r\n\r\na,b\r\n1,2\r\n\r\n3,4\r\n5,6").unwrap();
    let places: Vec<_> = (0..3).map(|row| table.place(row)).collect();
    assert_eq!(places, ["t.csv, line 4", "t.csv, line 6", "t.csv, line 7"]);
}
