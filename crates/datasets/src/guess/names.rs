//! What a column's name suggests.

/// What a target is called. Those in `SCORES` win over these, and these over `WEAK_TARGETS`.
pub(super) const TARGETS: &[&str] = &[
    "target", "price", "cost", "costs", "profit", "value", "revenue", "return", "margin", "reward",
    "gain", "sales", "rrp", "lmp", "c", "y",
];
pub(super) const SCORES: &[&str] = &["points", "pts", "fpts", "fppg"];
pub(super) const WEAK_TARGETS: &[&str] = &["minutes", "duration"];
/// Targets whose repeated rows add up.
pub(super) const TOTALS: &[&str] =
    &["points", "pts", "fpts", "sales", "revenue", "profit", "units", "quantity", "count", "total"];
pub(super) const ESTIMATES: &[&str] = &[
    "forecast",
    "predicted",
    "prediction",
    "expected",
    "estimate",
    "estimated",
    "planned",
    "projected",
    "projection",
    "lag",
    "last",
    "previous",
    "prev",
];
pub(super) const OUTCOMES: &[&str] =
    &["actual", "realised", "realized", "observed", "measured", "outcome"];
/// What a player's score is made of.
pub(super) const MATCH_EVENTS: &[&str] = &[
    "minutes", "goals", "assists", "bonus", "bps", "saves", "cards", "rebounds", "steals", "blocks",
];
/// Names that mean one decision, whatever dates stand beside them.
pub(super) const ROUNDS: &[&str] = &["instance", "gw", "gameweek", "matchday", "slate"];
pub(super) const INSTANCES: &[&str] =
    &["instance", "date", "day", "night", "week", "month", "quarter", "round", "scenario", "batch"];
pub(super) const SLOTS: &[&str] =
    &["hour", "hr", "slot", "period", "time", "timestamp", "step", "interval"];
pub(super) const ITEMS: &[&str] = &[
    "item", "id", "name", "variable", "arc", "product", "sku", "ticker", "symbol", "player",
    "element",
];
/// What may close the name of a column of ids.
pub(super) const NUMBERINGS: &[&str] =
    &["no", "nr", "nbr", "num", "number", "code", "key", "index"];
/// What stands before the number of a slot in a column's name.
pub(super) const SLOT_STEMS: &[&str] = &["h", "he", "hh", "sp", "hours"];
/// The columns of one security's quotes.
pub(super) const QUOTES: &[&str] = &["open", "high", "low", "close", "volume"];
/// Whole numbers under these names are codes.
pub(super) const CODES: &[&str] = &[
    "id", "code", "store", "shop", "team", "zip", "postcode", "sku", "brand", "category", "region",
];

/// The lower-case words of `unit_price`, `UnitPrice` or `Unit price (EUR)`.
pub(super) fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut after_lower) = (String::new(), false);
    for letter in name.chars() {
        if letter.is_uppercase() && after_lower {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphabetic() { letter } else { ' ' });
        after_lower = letter.is_lowercase();
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

/// Whether one of its words is in `list`.
pub(crate) fn has(name: &str, list: &[&str]) -> bool {
    words(name).iter().any(|word| list.contains(&word.as_str()))
}

/// Whether it is one word of `list`, apart from a unit.
pub(super) fn is(name: &str, list: &[&str]) -> bool {
    let without_unit = name.split(['(', '[']).next().unwrap_or(name);
    words(without_unit).len() == 1 && has(without_unit, list)
}

/// Whether it is a price by its unit alone, as `per_kwh` and `EUR/MWh` are.
pub(super) fn is_tariff(name: &str) -> bool {
    let tight = name.to_lowercase().replace([' ', '_', '-'], "").replace("per", "/");
    tight.contains("/kwh") || tight.contains("/mwh")
}

/// Whether it is written as a ticker is, like `BRK.B` or `^GSPC`, and means nothing else.
pub(super) fn is_ticker(name: &str) -> bool {
    let fits = |letter: char| matches!(letter, 'A'..='Z' | '0'..='9' | '.' | '-' | '^' | '=');
    let is_telling =
        || [TARGETS, SCORES, QUOTES].iter().any(|list| name.len() > 1 && is(name, list));
    name.len() <= 10
        && name.chars().all(fits)
        && name.contains(char::is_alphabetic)
        && !is_telling()
}

/// Whether they name the same quantity of two places, as `DE price` and `FR price` do.
pub(super) fn are_twins(one: &str, other: &str) -> bool {
    let (ours, theirs) = (words(one), words(other));
    let shared: Vec<_> = ours.iter().zip(&theirs).filter(|pair| pair.0 == pair.1).collect();
    let is_money = |name: &str| name.contains(['€', '$', '£']);
    ours.len() == theirs.len()
        && ours.len() > 1
        && shared.len() + 1 >= ours.len()
        && (shared.iter().any(|pair| TARGETS.contains(&pair.0.as_str()))
            || is_money(one) && is_money(other))
}

/// `"a", "b" or "c"`. The quoting keeps a line break in a name from ending a comment.
pub(super) fn either(names: &[&str]) -> String {
    const SHOWN: usize = 8;
    let mut quoted: Vec<String> =
        names.iter().take(SHOWN).map(|name| format!("{name:?}")).collect();
    if names.len() > SHOWN {
        quoted.push(format!("{} more", names.len() - SHOWN));
    }
    match quoted.split_last() {
        Some((last, [_, ..])) => format!("{} or {last}", quoted[..quoted.len() - 1].join(", ")),
        _ => quoted.concat(),
    }
}
