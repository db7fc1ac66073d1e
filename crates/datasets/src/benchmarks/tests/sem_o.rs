use super::{archive, assert_says, lines};
use crate::benchmarks::{Error, SemO};

/// Three days. In row `i` the CO₂ intensity is 400 + i and the price i − 10.
fn published() -> String {
    let mut text = String::from(
        "#DateTime Holiday HolidayFlag DayOfWeek WeekOfYear Day Month Year PeriodOfDay \
         ForecastWindProduction SystemLoadEA SMPEA ORKTemperature ORKWindspeed CO2Intensity \
         ActualWindProduction SystemLoadEP2 SMPEP2\n",
    );
    for row in 0..144 {
        let (day, slot, co2, price) = (1 + row / 48, row % 48, 400 + row, row - 10);
        let holiday = if day == 1 { "Some Saint's Day" } else { "" };
        text += &format!(
            "\"wed {day}/2/2012 00:00\" \"{holiday}\" 0 2 5 {day} 2 2012 {slot}  \
             1.50 2.50   3.50 NaN NaN {co2}.00 8.00 9.00 {price}.25\n"
        );
    }
    text
}

fn read(text: &str) -> Result<SemO, Error> {
    SemO::read(archive(&[("data/prices2013.dat", text.as_bytes())]).path())
}

fn table(text: &str) -> Vec<String> {
    lines(|out| read(text).unwrap().write(out))
}

#[test]
fn forecasts_and_negative_prices_are_kept() {
    let table = table(&published());
    assert_eq!(table.len(), 1 + 144);
    assert_eq!(
        table[0],
        "day,slot,holiday,day_of_week,week_of_year,month,wind_forecast,load_forecast,\
         price_forecast,co2_intensity,price"
    );
    assert_eq!(table[1], "2012-02-01,0,0,2,5,2,1.5,2.5,3.5,400,-10.25");
}

#[test]
fn missing_co2_is_interpolated_even_across_midnight() {
    let holed = published().replace("447.00", "0.00").replace("448.00", "NaN");
    assert_eq!(table(&holed), table(&published()));
}

#[test]
fn a_day_with_a_gap_is_dropped() {
    let whole = table(&published());
    let without_day_2 = [&whole[..49], &whole[97..]].concat();
    assert_eq!(table(&published().replace(" 50.25", " NaN")), without_day_2);
    let short: Vec<_> =
        published().lines().filter(|line| !line.contains("460.00")).map(str::to_owned).collect();
    assert_eq!(table(&short.join("\n")), without_day_2);
    // Nothing precedes the first intensity to interpolate from.
    assert_eq!(table(&published().replace("400.00", "0.00"))[1..], whole[49..]);
}

#[test]
fn knapsack_weights_repeat_daily_and_sum_to_240() {
    let table = lines(|out| read(&published()).unwrap().write_knapsack(out));
    assert!(table[0].ends_with(",price,weight"));
    let weights: Vec<u32> =
        table[1..].iter().map(|row| row.rsplit(',').next().unwrap().parse().unwrap()).collect();
    assert_eq!(weights, weights[..48].repeat(3));
    assert_eq!(weights[..48].iter().sum::<u32>(), 240);
    assert_eq!(std::collections::BTreeSet::from_iter(weights), [3, 5, 7].into());
}

#[test]
fn damage_is_located() {
    assert_says(read(&published().replace("402.00", "oops")), "line 4: `oops` is not a valid CO2");
    assert_says(read(&published().replace("402.00", "")), "line 4: 17 cells");
    assert_says(read(&published().replace("SMPEA", "Other")), "no column SMPEA");
    assert_says(read(published().lines().next().unwrap()), "no day has all 48");
}
