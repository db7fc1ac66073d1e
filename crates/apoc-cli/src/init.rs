//! `apoc init`: its flags as config keys, and its questions on a terminal.

use std::io::{self, IsTerminal, Write};

use apoc_run::{Ask, Init, Starter};
use serde_json::json;

use crate::args::{Common, InitArgs};

pub fn run(args: &InitArgs, common: &Common) -> apoc_run::Result<Starter> {
    let mut init = Init::new(&args.data);
    (init.out, init.replace, init.confirmed) = (args.out.clone(), args.force, args.yes);
    (init.settings, init.exclude) = (settings(args), args.exclude.clone());
    init.limits = args.limit.clone();
    let is_attended = io::stdin().is_terminal() && io::stderr().is_terminal();
    let asks = is_attended && !args.yes && !common.json && !common.quiet;
    init.run(asks.then_some(&mut Terminal))
}

fn settings(args: &InitArgs) -> Vec<String> {
    // JSON's strings and lists are TOML's too, and keep a column called 2024 a name.
    let text = |value: &Option<String>| value.as_ref().map(|text| json!(text).to_string());
    let amount = |value: &Option<String>| {
        value.as_ref().map(|text| match text.parse::<f64>() {
            Ok(number) => number.to_string(),
            Err(_) => format!("{{ column = {} }}", json!(text)),
        })
    };
    let slots = |value: &Option<String>| match value {
        Some(time)
            if time.parse::<datasets::TimeSpan>().is_ok() && time.starts_with(char::is_numeric) =>
        {
            text(value)
        }
        Some(share) if share.ends_with('%') => text(value),
        _ => amount(value),
    };
    let keys = [
        ("data.instance", text(&args.instance)),
        ("data.period", text(&args.period)),
        ("data.item", text(&args.item)),
        ("data.target", text(&args.target)),
        ("data.features", args.features.as_ref().map(|names| json!(names).to_string())),
        ("problem.kind", text(&args.kind)),
        ("problem.k", slots(&args.k)),
        ("problem.sense", text(&args.sense)),
        ("problem.weight", text(&args.weight)),
        ("problem.capacity", amount(&args.capacity)),
        ("problem.power", amount(&args.power)),
        ("problem.efficiency", amount(&args.efficiency)),
        ("problem.wear_cost", amount(&args.wear_cost)),
        ("problem.load", text(&args.load)),
        ("problem.generation", text(&args.generation)),
        ("problem.buy_price", amount(&args.buy_price)),
        ("problem.sell_price", amount(&args.sell_price)),
        ("problem.shortage_cost", amount(&args.shortage_cost)),
        ("problem.surplus_cost", amount(&args.surplus_cost)),
        ("problem.price", amount(&args.price)),
        ("problem.cost", amount(&args.cost)),
        ("problem.length", slots(&args.length)),
        ("problem.min_run", slots(&args.min_run)),
        ("problem.max_run", slots(&args.max_run)),
        ("problem.max_pause", slots(&args.max_pause)),
        ("problem.max_runs", amount(&args.max_runs)),
        ("problem.start_cost", amount(&args.start_cost)),
        ("problem.source", text(&args.source)),
        ("problem.destination", text(&args.destination)),
        ("problem.file", text(&args.lp)),
        ("problem.variables", args.variables.as_deref().map(variables)),
    ];
    let given = keys.into_iter().filter_map(|(key, value)| Some(format!("{key}={}", value?)));
    given.chain(args.overrides.set.iter().cloned()).collect()
}

/// `net_{}` or `sell_{}=1,buy_{}=-1` as TOML.
fn variables(text: &str) -> String {
    let term = |term: &str| {
        term.rsplit_once('=')
            .map(|(pattern, factor)| format!("{} = {factor}", json!(pattern.trim())))
    };
    match text.split(',').map(term).collect::<Option<Vec<_>>>() {
        Some(terms) => format!("{{ {} }}", terms.join(", ")),
        None => json!(text).to_string(),
    }
}

struct Terminal;

impl Ask for Terminal {
    fn ask(&mut self, question: &str) -> Option<String> {
        write!(io::stderr(), "{question} ").ok()?;
        io::stdin().lines().next()?.ok()
    }
}
