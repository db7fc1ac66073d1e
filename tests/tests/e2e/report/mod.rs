//! The run folder and `report.html`.

mod browser;
mod contents;
mod folder;
mod timeline;

use std::fmt::Write;

use end_to_end::Scratch;
use serde_json::Value;

const SCRIPT: &str = "<script>document.title='ran'</script>";
const TINY: &str = "
[model]
kind = 'linear'
[train]
epochs = 2
models = 1
[search]
rounds = 1
samples = 2
";

/// A fixed value from 1 to 11 that no feature explains wholly, so that every model has regret.
fn price(day: usize, item: usize) -> f64 {
    1.0 + hint(day, item) + ((day * 53 + item * item * 29 + day * item * 17) % 61) as f64 / 10.0
}

fn hint(day: usize, item: usize) -> f64 {
    ((day * 7 + item * 13) % 41) as f64 / 10.0
}

/// `shop.toml`, for `problem` on days `d0…` of items `i0…`.
fn shop(days: usize, items: usize, problem: &str) -> Scratch {
    let mut table = String::from("day,item,hint,size,price\n");
    for (day, item) in (0..days).flat_map(|day| (0..items).map(move |item| (day, item))) {
        let (hint, size, price) = (hint(day, item), 1 + item % 3, price(day, item));
        writeln!(table, "d{day},i{item},{hint},{size},{price}").unwrap();
    }
    let scratch = Scratch::default();
    scratch.write("shop.csv", table);
    let data = "path = 'shop.csv'\ninstance = 'day'\nitem = 'item'\ntarget = 'price'";
    scratch.write("shop.toml", format!("[data]\n{data}\n[problem]\n{problem}\n{TINY}"));
    scratch
}

/// The two cheapest of six items, on 40 days, of which the last eight are for testing.
fn small_shop() -> Scratch {
    shop(40, 6, "kind = 'top-k'\nk = 2\nsense = 'min'")
}

const BATTERY: &str = "kind = 'storage'\ncapacity = 3\npower = 1\nwear_cost = 0.5\nstart = 1";
const MACHINE: &str = "kind = 'schedule'\nsense = 'min'\nlength = 6\nmin_run = 2\nstart_cost = 1";

/// `odd.toml`, in which every name is markup, a formula or too long for a phone.
fn odd_names() -> Scratch {
    let long = "W".repeat(150);
    let items = [SCRIPT, "=1+1", "</style></title><img src=x>", &long];
    let mut table = format!("<script>day,<script>item{long},<script>hint,<script>price\n");
    for day in 0..30 {
        for (item, name) in items.iter().enumerate() {
            // The first item is always the cheapest, so the best decision always shows it.
            let price = if item == 0 { -1e7 } else { 1e6 * price(day, item) };
            writeln!(table, "=<script>{day:02}{long},{name},{},{price}", hint(day, item)).unwrap();
        }
    }
    let scratch = Scratch::default();
    scratch.write("odd&amp;.csv", table);
    let config = format!(
        "[data]\npath = 'odd&amp;.csv'\ninstance = '<script>day'\nitem = '<script>item{long}'\n\
         target = '<script>price'\n[problem]\nkind = 'top-k'\nk = 3\nsense = 'min'\n{TINY}"
    );
    scratch.write("odd.toml", config);
    scratch
}

/// `roads.toml`: on 3 days, 12 trips `t0…` along a chain with shortcuts, split by trip.
fn roads() -> Scratch {
    let mut table = String::from("day,arc,from,to,hint,price\n");
    for day in 0..3 {
        let arcs = (0..40).flat_map(|from| [(from, from + 1), (from, from + 2)]);
        for (arc, (from, to)) in arcs.enumerate() {
            let (hint, price) = (hint(day, arc), price(day, arc));
            writeln!(table, "d{day},n{from}>n{to},n{from},n{to},{hint},{price}").unwrap();
        }
    }
    let mut trips = String::from("trip,source,destination,fold\n");
    for trip in 0..12 {
        let fold = ["train", "validation", "test"][trip % 3];
        writeln!(trips, "t{trip},n{},n{},{fold}", 2 * trip, 2 * trip + 12).unwrap();
    }
    let scratch = Scratch::default();
    scratch.write("roads.csv", table);
    scratch.write("trips.csv", trips);
    let config = "[data]\npath = 'roads.csv'\ninstance = 'day'\nitem = 'arc'\ntarget = 'price'\n\
        [problem]\nkind = 'shortest-path'\nfrom = 'from'\nto = 'to'\ntrips = 'trips.csv'";
    scratch.write("roads.toml", format!("{config}\n{TINY}"));
    scratch
}

fn text(scratch: &Scratch, file: &str) -> String {
    String::from_utf8(scratch.read(file)).unwrap()
}

fn saved(scratch: &Scratch, file: &str) -> Value {
    serde_json::from_str(&text(scratch, file)).unwrap()
}

/// The first words on the page, without their tags.
fn opening(page: &str) -> String {
    let body = page.split_once("<body>").unwrap().1;
    let heading = body.split_once("</h1>").unwrap().0;
    heading.split('<').filter_map(|part| Some(part.split_once('>')?.1)).collect()
}
