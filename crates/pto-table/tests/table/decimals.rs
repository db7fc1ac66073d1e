use super::*;

#[test]
fn plain_decimals_have_the_bits_that_rusts_parser_gives() {
    let mut state = 1_u64;
    let mut below = |limit: u64| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) % limit
    };
    // The first three lie halfway between two floats, or just beside that.
    let edges = "9007199254740993 4503599627370496.5 4503599627370496.51 9999999999999999999 \
        .999999999999999999 -0 -0.0 .5 -.5 5. 007 1e3 +2 0.00001";
    let mut cells: Vec<String> = edges.split(' ').map(String::from).collect();
    for _ in 0..50_000 {
        let mut text: String = (0..1 + below(21)).map(|_| below(10).to_string()).collect();
        if below(4) > 0 {
            text.insert(below(text.len() as u64) as usize, '.');
        }
        cells.push(if below(2) == 0 { text } else { format!("-{text}") });
    }
    let expected: Vec<_> = cells.iter().map(|cell| cell.parse::<f64>().unwrap()).collect();
    for mark in [".", ","] {
        let rows = cells.join("\na;").replace('.', mark);
        let read = numbers(&read(format!("id;x\na;{rows}")).unwrap(), "x").unwrap();
        assert_eq!(read.len(), expected.len());
        for ((read, expected), cell) in read.iter().zip(&expected).zip(&cells) {
            assert_eq!(read.to_bits(), expected.to_bits(), "{cell}");
        }
    }
    for fault in ["1.2.3", "1-2", "--1", "1e"] {
        assert_says(numbers(&one_column(&["0.5", "2", fault]), "x"), &["line 4", fault]);
    }
}
