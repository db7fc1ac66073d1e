use encoding_rs::{BIG5, GBK, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252, WINDOWS_1253};

use super::*;

#[test]
fn western_text_needs_no_setting_however_little_of_it_there_is() {
    let words = "Café|Müller|°C|12 °C|m³|µg/m³|£5|5 €|€/MWh|Ærø|São João|Größe|Å|é|½|±2|“quoted”|\
        it’s|a – b|Þórshöfn|Ñandú|1\u{a0}234|CRÈME BRÛLÉE|Hyvää päivää|§ 5|N°1|©|ÖBB|Île|\
        œuf|Jyväskylä|créée|ÅÄÖ|25°|ºC|3×4|Acme®|¥100|…|ÉTÉ|Ö|ação|AÇÃO|Šibenik|£5-£6|°C/m²|±2°|«oui»|1\u{a0}£|¿Qué?|\
        12.50\u{a0}€|21.5 ºC";
    let mut misread = Vec::new();
    for (word, rows) in words.split('|').flat_map(|word| [(word, 1), (word, 30), (word, 500)]) {
        let text = format!("name;n\n{}", format!("{word};1\n").repeat(rows));
        let table = read(WINDOWS_1252.encode(&text).0);
        if !table.as_ref().is_ok_and(|table| texts(table, "name")[0] == word) {
            misread.push((word, rows, table.err().map(|error| error.to_string())));
        }
    }
    assert!(misread.is_empty(), "{misread:#?}");
}

#[test]
fn another_script_is_refused_with_its_likely_encoding() {
    for (encoding, word) in [
        (WINDOWS_1251, "Москва и область"),
        (WINDOWS_1253, "Αθήνα και Πειραιάς"),
        (SHIFT_JIS, "東京の電力価格"),
        (GBK, "北京的电力价格"),
        (BIG5, "台北的電力價格"),
    ] {
        let text = format!("name,n\nplain,0\n{word},1\n");
        let bytes = encoding.encode(&text).0;
        assert_says(read(&bytes), &["line 3", "data.format.encoding", encoding.name()]);
        assert_eq!(pto_table::decode(&bytes), text);
    }
}

#[test]
fn short_names_in_another_script_are_weighed_together() {
    for (encoding, names) in [
        (SHIFT_JIS, "東京 大阪 札幌 福岡"),
        (SHIFT_JIS, "コーヒー ミルク あんず パン バター"),
        (GBK, "北京 上海 广州 深圳"),
        (WINDOWS_1251, "Чай Кофе Сок Вода"),
    ] {
        let rows: String = names.split(' ').map(|name| format!("{name},1\n")).collect();
        let text = format!("name,n\n{}", rows.repeat(50));
        assert_says(read(encoding.encode(&text).0), &["line 2", encoding.name()]);
    }
}

#[test]
fn a_file_in_two_encodings_is_refused() {
    assert_says(read(b"name,n\nCaf\xe9,1\nCaf\xc3\xa9,2\n"), &["line 2", "not UTF-8"]);
    assert_says(read(b"name,n\nCaf\xc3\xa9,1\nCaf\xe9,2\n"), &["data.format.encoding"]);
}

#[test]
fn quotes_and_line_ends_at_the_edges() {
    for end in ["\n", "\r\n", "\r"] {
        let text = "a,b\n\"x\ny\",\n\n\u{feff}\"\",\"\"\"\"\n \"z\" ,".replace('\n', end);
        let table = read(text).unwrap();
        assert_eq!(texts(&table, "a"), ["x\ny", "", "z"]);
        assert_eq!(texts(&table, "b"), ["", "\"", ""]);
        assert_eq!(table.place(2), "t.csv, line 6");
    }
    for open in ["\"", "\"x", "\"x\n", "\"x\"\""] {
        assert_says(read(format!("a,b\n1,2\n3,{open}")), &["line 3", "never closed"]);
    }
    let spaced = read("# a b \n 1 \t\"x y\"  \n2 z").unwrap();
    assert_eq!(
        (texts(&spaced, "a").concat(), texts(&spaced, "b").concat()),
        ("12".into(), "x yz".into())
    );
}

#[test]
fn a_long_file_reads_alike_however_late_its_encoding_shows() {
    let rows = 150_000;
    for end in ["\n", "\r\n", "\r"] {
        let body = format!("\"a{end}b\",12{end}").repeat(rows);
        let text = format!("name,n{end}{body}Café,3");
        let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [text.as_bytes(), &WINDOWS_1252.encode(&text).0, &utf16] {
            let table = read(bytes).unwrap();
            assert_eq!(table.column("name").unwrap().labels().names(), ["a\nb", "Café"]);
            assert_eq!(numbers(&table, "n").unwrap().iter().sum::<f64>(), 12.0 * rows as f64 + 3.0);
            assert_eq!(table.place(rows), format!("t.csv, line {}", 2 * rows + 2));
        }
        let mixed = [format!("name,é{end}{body}").as_bytes(), b"Caf\xe9,3"].concat();
        assert_says(read(mixed), &[&format!("line {}:", 2 * rows + 2), "not UTF-8"]);
    }
    assert_eq!(texts(&read(b"n,name\n1,Caf\xe9").unwrap(), "name"), ["Café"]);
}
