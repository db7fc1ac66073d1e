use datasets::{Guess, Period};

use super::*;

fn guess(text: &str) -> Guess {
    Guess::new(&table(text), Columns::default(), &[]).unwrap()
}

fn parts(guess: &Guess) -> [&str; 3] {
    let columns = &guess.columns;
    [&columns.instance, columns.item.as_deref().unwrap_or(""), &columns.target]
}

fn features(guess: &Guess) -> String {
    guess.columns.features.as_ref().unwrap().join(",")
}

fn noise(row: usize, salt: usize) -> f64 {
    (row * row * salt % 97) as f64 + 0.5
}

#[test]
fn a_long_table_is_read_by_names_and_repeats() {
    let header = "row,Date,Month,Hour,Price (EUR),price_forecast,gas_price,ActualWind,cents,fold";
    let found = guess(&lines(header, 0..40, |row| {
        let [price, forecast, gas, wind] = [3, 5, 7, 11].map(|salt| noise(row, salt));
        let (day, hour, cents) = (1 + row / 4, row % 4, 100.0 * price);
        format!("{row},2024-01-{day:02},1,{hour},{price},{forecast},{gas},{wind},{cents},train")
    }));
    assert_eq!(parts(&found), ["Date", "Hour", "Price (EUR)"]);
    assert_eq!(features(&found), "Date,Hour,Month,price_forecast,gas_price");
    assert!(found.left_out.iter().map(|column| &column.0).eq(["row", "ActualWind", "cents"]));
    assert!(found.columns.ordered && found.columns.ignored == ["fold"]);
}

#[test]
fn without_telling_names_the_shape_decides() {
    let found = guess(&lines("Runde,Ware,Menge,Gewinn", 0..30, |row| {
        format!("{},{},{},{}", row / 3, ["u", "v", "w"][row % 3], noise(row, 3), noise(row, 5))
    }));
    assert_eq!((parts(&found), found.columns.ordered), (["Runde", "Ware", "Gewinn"], false));
    assert_eq!(parts(&guess("a,b\n0.5,x\n1.5,y\n")), ["", "", "a"]);
}

#[test]
fn timestamps_are_cut_into_days_and_dates_into_weeks() {
    let hourly = guess(&lines("time,month,price", 0..48, |row| {
        format!("2024-01-0{} {:02}:00,1,{}", 1 + row / 24, row % 24, noise(row, 3))
    }));
    assert_eq!((parts(&hourly), hourly.columns.period), (["time", "", "price"], Some(Period::Day)));
    let daily =
        guess(&lines("date,cost", 1..30, |day| format!("2024-01-{day:02},{}", noise(day, 3))));
    assert_eq!(daily.columns.period, Some(Period::Week));
}

#[test]
fn numbered_targets_make_a_wide_table() {
    let found = guess(
        "date,x_0,x_1,wind_0,wind_1,sun,c_0,c_1\n2024-01-01,1,2,3,4,5,6,7\n2024-01-02,2,3,4,5,9,7,8\n",
    );
    assert_eq!(parts(&found), ["date", "", "c_*"]);
    assert_eq!(features(&found), "wind_*,x_*,sun");
    assert_eq!(found.columns.wide.unwrap().item_columns, ["wind_*"]);
}
