//! Finds a column by name.

use unicode_normalization::UnicodeNormalization;

use crate::{
    error::{Result, TableError, list, quote},
    store::{LeftOut, Sheet},
};

pub(crate) fn find(sheet: &Sheet, name: &str) -> Result<usize> {
    let names = &sheet.fields.iter().map(|field| field.name.as_str()).collect::<Vec<_>>();
    let mut found: Vec<_> = (0..names.len()).filter(|&index| names[index] == name).collect();
    if found.is_empty() {
        let wanted = normalize_name(name);
        found.extend((0..names.len()).filter(|&index| normalize_name(names[index]) == wanted));
    }
    if found.is_empty() {
        // One row of a stacked header is enough, if it tells the column from the others.
        let is_part = |part: &String| normalize_name(part) == normalize_name(name);
        found.extend((0..names.len()).filter(|&at| sheet.fields[at].parts.iter().any(is_part)));
        found.truncate(if found.len() == 1 { 1 } else { 0 });
    }
    let shown = quote(name);
    let is_named = |left: &&(String, LeftOut)| normalize_name(&left.0) == normalize_name(name);
    let left_out = sheet.left_out.iter().find(is_named).map(|left| &left.1);
    let mut file = &sheet.name;
    let is_cut = sheet.delimiter == Some(b' ')
        && name.split(' ').all(|word| names.iter().any(|column| column.eq_ignore_ascii_case(word)));
    let problem = match found[..] {
        [index] => return Ok(index),
        [first, second, ..] => format!(
            "has more than one column named {shown} (columns {} and {}); rename one of them",
            first + 1,
            second + 1
        ),
        [] if let Some(reason) = left_out => match reason {
            #[cfg(feature = "parquet")]
            LeftOut::Nested => format!(
                "holds lists, records or binary data in column {shown}; save it as plain columns"
            ),
            LeftOut::NotInAll { lacking, having } => {
                file = lacking;
                format!(
                    "has no column {shown}, which {having} has; files that are read together need \
                     the same columns, apart from those that are not used"
                )
            }
            LeftOut::NoCells => format!(
                "has {shown} in its header, but its rows end before that column; complete them"
            ),
        },
        [] if is_cut => format!(
            "has no column {shown}, since it was split at its spaces into {}; put quotes around \
             the name, or set data.format.delimiter = \"comma\" if the file has one column",
            list(names)
        ),
        [] => match nearest(names, name) {
            Some(near) => format!(
                "has no column {shown}; did you mean {}? Its columns are {}",
                quote(near),
                list(names)
            ),
            None => format!(
                "has no column {shown}. Its columns are {}. If those are not its column names, \
                 {}",
                list(names),
                sheet.format.layout_remedy()
            ),
        },
    };
    Err(TableError::Column { file: file.clone(), name: name.into(), problem })
}

/// A name without its case, stray spaces or the `#` that marks a header as a comment.
pub fn normalize_name(name: &str) -> String {
    let words: Vec<_> = name.trim_start().trim_start_matches('#').split_whitespace().collect();
    words.join(" ").to_lowercase().nfc().collect()
}

fn nearest<'a>(names: &[&'a str], name: &str) -> Option<&'a str> {
    // Comparing is quadratic in length, and the start of a name is enough for a hint.
    let start = |name: &str| normalize_name(name).chars().take(64).collect::<String>();
    let wanted = start(name);
    let scored = names.iter().map(|name| (strsim::jaro_winkler(&start(name), &wanted), name));
    scored.filter(|pair| pair.0 >= 0.8).max_by(|a, b| a.0.total_cmp(&b.0)).map(|pair| *pair.1)
}
