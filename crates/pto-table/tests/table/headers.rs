use super::*;

#[test]
fn names_that_no_row_reaches_are_no_columns() {
    let header = "\"MTU (CET/CEST)\",\"Price [EUR/MWh]\",\"Currency\",\"BZN|XX\"\n";
    let rows = "\"25.03.2023 00:00 - 25.03.2023 01:00\",\"76.57\",\"EUR\"\n".repeat(300);
    for title in ["", "Day-ahead prices\n\n"] {
        for by in ["\",\"", "\";\"", "\"\t\""] {
            let table = read(format!("{title}{header}{rows}").replace("\",\"", by)).unwrap();
            assert_eq!(names(&table), "MTU (CET/CEST),Price [EUR/MWh],Currency");
            assert_eq!(numbers(&table, "Price [EUR/MWh]"), Ok(vec![76.57; 300]));
            assert_says(table.column("BZN|XX"), &["rows end before"]);
        }
    }
    assert_says(read(format!("{header}{rows}a,1,b,c\n")), &["line 302", "4 cells", "first rows"]);
    let dirty = read(format!("{header}{}", rows.replacen("76.57", "about 5", 1))).unwrap();
    assert_says(numbers(&dirty, "Price [EUR/MWh]"), &["line 2", "about 5"]);
    assert_eq!(read("a,b,c\nx,1\ny,2\nTotal,3,\n").unwrap().rows(), 2);
    assert_says(read("a,b,c\n1,2\n1,2,3\n1,2\n"), &["line 2", "2 cells"]);
    // The name of two words would give `price` the quantities.
    assert_says(read("unit price count\n1 2\n3 4\n"), &["line 2", "2 cells"]);
}

#[test]
fn a_header_of_several_rows_is_joined() {
    let wide = "Date,Close A,Close B,Volume A,Volume B";
    for (header, expected) in [
        ("Price,Close,Close,Volume,Volume\nTicker,A,B,A,B\nDate,,,,", wide),
        (",Close,Close,Volume,Volume\n,A,B,A,B\nDate,,,,", wide),
        ("Price,Close,,Volume,\nTicker,A,B,A,B\nDate,,,,", wide),
        ("Quotes\nExported,2025-03-01\nPrice,Close,,Volume,\nTicker,A,B,A,B\nDate,,,,", wide),
        ("Date,Close,Close,Volume,Volume\n,A,B,A,B", wide),
        ("Date,Close,,Volume,\n,A,B,A,B", wide),
        ("Date,Close,Close,Volume,Volume\nDate,A,B,A,B", wide),
        (",Close,,Volume,\nDate,A,B,A,B", wide),
        (",Close,,Volume,\nDate,A,B,A,B\n-,EUR,EUR,-,-", wide),
        ("Ticker,A,A,B,B\nPrice,Open,Low,Open,Low\nDate,,,,", "Date,A Open,A Low,B Open,B Low"),
        (",x,x,y,y\nhour,0,1,0,1\nDate,,,,", "Date,x 0,x 1,y 0,y 1"),
        (",x,x,x,x\nhour,1,2,3,4\nDate,,,,", "Date,x 1,x 2,x 3,x 4"),
        (",x,x,x,x\n,N,N,S,S\n,a,b,a,b\nDate,,,,", "Date,x N a,x N b,x S a,x S b"),
        ("Price,w,x,y,z\nTicker,A,A,A,A\nDate,,,,", "Date,w A,x A,y A,z A"),
        ("Date,w,x,y,z\n,A,A,A,A", "Date,w A,x A,y A,z A"),
        (",,x,x,x\narea,,N,S,W\nDate,hour,,,", "Date,hour,x N,x S,x W"),
        // Names that need nothing more stay as they are.
        (",Close,,,\nDate,A,B,C,D", "Date,A,B,C,D"),
    ] {
        let text = format!("{header}\n2025-02-03,1,2,3,4\n2025-02-04,5,6,7,8\n");
        for text in [text.clone(), text.replace(',', ";"), text.replace('\n', "\r\r\n")] {
            let table = read(&text).unwrap_or_else(|error| panic!("{text}{error}"));
            assert_eq!(names(&table), expected, "{text}");
            assert_eq!(*table.columns()[4].numbers().unwrap(), [4.0, 8.0], "{text}");
        }
    }
    let twice = read("Price,x,y\nTicker,A,A\nDate,,\n2025-02-03,1,2\n".repeat(2)).unwrap();
    assert_eq!(numbers(&twice, "y A"), Ok(vec![2.0; 2]));
    let players = read(",x,x,y,y\nweek,1,2,1,2\nplayer,,,,\nAda,1,2,3,4\nBo,5,6,7,8\n").unwrap();
    assert_eq!(names(&players), "player,x 1,x 2,y 1,y 2");
}

#[test]
fn a_stacked_name_answers_to_a_part_that_is_its_own() {
    let table = read("Price,Close,Low\nTicker,A,A\nDate,,\n2025-02-03,2,1\n").unwrap();
    assert_eq!(table.column("close").unwrap().name(), "Close A");
    assert_says(table.column("A"), &["no column \"A\"", "\"Close A\""]);
}

#[test]
fn rows_of_data_are_not_taken_for_a_header() {
    for (text, rows) in [
        ("id,a,b\nx,1,2\ny,,\nz,3,4\n", 3),
        ("id,a,b\nx,NA,NA\ny,,\nz,3,4\n", 3),
        ("id,a,b\nx,red,big\ny,,\nz,red,big\n", 3),
        ("id,a,b\nx,,\ny,1,2\n", 2),
        ("id,a,b,\nx,late,late,\ny,1,2,\n", 2),
        ("id,a,b\nWeek 1,,\n1,1,2\n", 2),
        ("id,a,b\n00:00,late,late\n01:00,1,2\n", 2),
        ("id,a,b\n00:00,-,-\n01:00,1,2\n", 2),
        ("id,a,b\ns,-,-\nm,1,2\n", 2),
    ] {
        let table = read(text).unwrap();
        assert_eq!((names(&table).as_str(), table.rows()), ("id,a,b", rows), "{text}");
    }
}

#[test]
fn a_row_of_dashes_holds_units() {
    for units in ["-,-,-", "--,--,--", "—,,—", "-,-,ct/kWh", "yyyy-mm-dd,-,W/m2", "===,===,==="]
    {
        let table = read(format!("day,item,x\n{units}\n2024-01-01,a,5\n")).unwrap();
        assert_eq!((names(&table).as_str(), numbers(&table, "x")), ("day,item,x", Ok(vec![5.0])));
    }
}

#[test]
fn one_column_keeps_the_spaces_in_its_name() {
    for (name, cell) in [
        ("Start time", "2025-02-07 00:00"),
        ("Start time", "2025-02-07 00:00:00+01:00"),
        ("Hour Ending", "1:00 PM"),
        ("Start time (local)", "02/17/2025 01:00 AM"),
        ("Time of delivery (CET)", "07.02.2025 00:00 - 01:00"),
        ("Delivery day", "2025-02-07"),
    ] {
        let table = read(format!("{name}\n{cell}\n{cell}\n")).unwrap();
        assert_eq!((names(&table).as_str(), &*texts(&table, name)[1]), (name, cell));
    }
    for text in ["x y\n1 234\n", "day hour\n2025-02-07 12\n", "day time x\n2025-02-07 00:00 -5\n"] {
        assert_eq!(names(&read(text).unwrap()), text.lines().next().unwrap().replace(' ', ","));
    }
    let titled = read("Slots\n\nStart time\n2025-02-07 00:00\n2025-02-07 01:00\n").unwrap();
    assert_eq!(names(&titled), "Start time");
    let cut = read("Full name\nAda Byron\nBo Diddley\n").unwrap();
    assert_says(cut.column("Full name"), &["spaces", "data.format.delimiter = \"comma\""]);
}

#[test]
fn a_market_operators_frame_is_passed_over() {
    let text = "C,NEMP.WORLD,PRICE,AEMO,PUBLIC,2024/02/07,14:05:09,0000000410,,0000000411\n\
        I,TRADING,PRICE,3,SETTLEMENTDATE,REGIONID,RRP\n\
        D,TRADING,PRICE,3,\"2024/01/01 00:05:00\",NSW1,57.98\n\
        D,TRADING,PRICE,3,\"2024/01/01 00:10:00\",NSW1,-3\n\
        C,\"END OF REPORT\",5\n";
    assert_eq!(numbers(&read(text).unwrap(), "RRP"), Ok(vec![57.98, -3.0]));
}
