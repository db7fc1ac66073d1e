//! Has the user confirm the guesses and settle what is open.

use datasets::table::Table;
use datasets::{Form, ProblemSpec, TimeSpan};
use toml::Value;

use super::draft::Draft;
use super::{data, limits, problem, text};
use crate::Result;

/// Someone who answers `init`'s questions.
pub trait Ask {
    /// The answer to `question`, which may have several lines, or `None` once no more will come.
    fn ask(&mut self, question: &str) -> Option<String>;
}

/// Puts the answers into `draft`, as if they had been given from the start.
pub(super) fn settle(draft: &mut Draft, table: &Table, user: &mut dyn Ask) -> Result<()> {
    let mut asked = Vec::new();
    loop {
        // One answer can change every later guess.
        let mut guessed = draft.clone();
        data::guess(&mut guessed, table)?;
        let mut keys = text::needs(&guessed);
        keys.extend(guessed.notes_on("data.missing_rows").map(|_| "data.missing_rows".into()));
        let is_due = |key: &String| match guessed.get(key) {
            _ if asked.contains(key) => false,
            // A kind that follows from the user's own keys needs no confirming.
            Some(_) if key == "problem.kind" && draft.config.contains_key("problem") => false,
            Some(_) => {
                let is_in_doubt = !draft.confirmed || guessed.notes_on(key).next().is_some();
                is_in_doubt && guessed.guessed.contains(key)
            }
            None => true,
        };
        let Some(key) = keys.into_iter().find(is_due) else {
            confirm_features(draft, &guessed, user);
            return Ok(());
        };
        let default =
            guessed.get(&key).map_or(String::new(), |value| format!(" [{}]", plain(value)));
        let notes: String = guessed.notes_on(&key).map(|note| format!(". {note}")).collect();
        let known = guessed.keys().iter().find(|known| problem::path(known) == key);
        let form = known.map_or(Form::Column, |known| known.form);
        let hint = if form == Form::Limits { ", like exactly=11; sum=price,max=83" } else { "" };
        let question = format!("{}{hint}{notes} ({key}){default}:", text::meaning(&guessed, &key));
        let Some(answer) = until_valid(user, &question, |answer| value(&key, form, answer, table))
        else {
            return Ok(());
        };
        if let Some(value) = answer.or(guessed.get(&key).cloned()) {
            draft.set(&key, value);
        }
        asked.push(key);
    }
}

fn confirm_features(draft: &mut Draft, guessed: &Draft, user: &mut dyn Ask) {
    let features = guessed.get("data.features").and_then(Value::as_array).into_iter().flatten();
    let features: Vec<&str> = features.filter_map(Value::as_str).collect();
    if draft.confirmed || features.is_empty() {
        return;
    }
    let list: String = (1..).zip(&features).map(|(at, name)| format!("{at:4}  {name}\n")).collect();
    let question = format!(
        "A model may use only what is known when the decision is made.\n{list}Which of these are \
         known only afterwards? Give numbers or names, with commas between [none]:"
    );
    let feature = |word: &str| {
        let named = features.iter().find(|name| name.eq_ignore_ascii_case(word));
        let numbered = || features.get(word.parse::<usize>().ok()?.checked_sub(1)?);
        named
            .or_else(numbered)
            .map(|name| name.to_string())
            .ok_or(format!("`{word}` is not listed"))
    };
    let read = |answer: &str| match feature(answer) {
        Err(_) if answer.eq_ignore_ascii_case("none") => Ok(Vec::new()),
        _ => answer.split(',').map(|word| feature(word.trim())).collect(),
    };
    if let Some(answer) = until_valid(user, &question, read) {
        draft.exclude.extend(answer.into_iter().flatten());
        draft.confirmed = true;
    }
}

/// The first answer that `read` accepts. An empty answer is `Some(None)`.
fn until_valid<T>(
    user: &mut dyn Ask,
    question: &str,
    read: impl Fn(&str) -> std::result::Result<T, String>,
) -> Option<Option<T>> {
    let mut answer = user.ask(question)?;
    while !answer.trim().is_empty() {
        match read(answer.trim()) {
            Ok(value) => return Some(Some(value)),
            Err(cause) => answer = user.ask(&format!("{cause}. Try again:"))?,
        }
    }
    Some(None)
}

/// What `answer` sets `key` to.
fn value(key: &str, form: Form, answer: &str, table: &Table) -> std::result::Result<Value, String> {
    let column = || table.column(answer).map(|column| column.name()).map_err(|e| e.to_string());
    let one_of = |words: &[&str]| match words.contains(&&*answer.to_lowercase()) {
        true => Ok(answer.to_lowercase().into()),
        false => Err(format!("Write {}", words.join(" or "))),
    };
    let is_time = answer.starts_with(char::is_numeric) && answer.parse::<TimeSpan>().is_ok();
    match form {
        _ if key == "problem.kind" => one_of(&ProblemSpec::names()),
        _ if key == "data.missing_rows" => one_of(&["unavailable", "zero", "previous"]),
        _ if key == "data.target" && answer.contains('*') => Ok(answer.into()),
        _ if key == "data.target" && answer.contains(',') && column().is_err() => {
            let names = answer.split(',').map(|name| {
                table.column(name.trim()).map(|column| column.name()).map_err(|e| e.to_string())
            });
            names.collect::<std::result::Result<Vec<_>, _>>().map(Value::from)
        }
        Form::OneOf(words) => one_of(words),
        Form::Slots if is_time || answer.parse::<datasets::Share>().is_ok() => Ok(answer.into()),
        Form::Slots | Form::Amount => match answer.parse::<Value>() {
            Ok(number) if number.is_integer() || number.is_float() => Ok(number),
            _ => column().map(limits::by_column).map_err(|_| "Write a number or a column".into()),
        },
        Form::Limits => answer
            .split(';')
            .map(limits::parse)
            .collect::<std::result::Result<Vec<_>, _>>()
            .map(Value::from),
        Form::Text | Form::Path => Ok(answer.into()),
        Form::Column => column().map(Value::from),
    }
}

fn plain(value: &Value) -> String {
    let text = value.get("column").unwrap_or(value).as_str();
    text.map_or_else(|| value.to_string(), String::from)
}
