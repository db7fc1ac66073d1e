use serde::{Deserialize, Deserializer, Serialize, de::Error};

/// Settings that settle what a file leaves open: the config's `[data.format]` table.
///
/// Whatever is not set is worked out from the file. Start from `Format::default()`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
#[non_exhaustive]
pub struct Format {
    /// The ASCII character between cells. A space stands for any run of spaces and tabs.
    /// A config may also say `"comma"`, `"semicolon"`, `"tab"` or `"space"`.
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "delimiter")]
    pub delimiter: Option<char>,
    /// The decimal mark. The other of point and comma may then group thousands.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decimal: Option<DecimalMark>,
    /// The order of the parts in a date such as 03/04/2024.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date_order: Option<DateOrder>,
    /// The text encoding, by any label of the WHATWG Encoding Standard, such as `"shift_jis"`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub encoding: Option<String>,
    /// The line that holds the column names, counting from 1, or 0 if there is none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub header_line: Option<usize>,
    /// The name of the sheet to read from a workbook.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sheet: Option<String>,
    /// More spellings of a missing number or date, such as `"-"` or `"-999"`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<String>,
}

impl Format {
    /// What to do about a table whose rows or columns were misjudged.
    pub(crate) fn layout_remedy(&self) -> &'static str {
        match (self.delimiter, self.header_line) {
            (None, None) => "set data.format.delimiter or data.format.header_line",
            (Some(_), None) => "correct data.format.delimiter, or set data.format.header_line",
            (None, Some(_)) => "correct data.format.header_line, or set data.format.delimiter",
            (Some(_), Some(_)) => "correct data.format.delimiter or data.format.header_line",
        }
    }
}

/// The mark between a number's whole part and its fraction.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum DecimalMark {
    /// 1,234.5
    #[serde(rename = ".", alias = "point")]
    Point,
    /// 1.234,5
    #[serde(rename = ",", alias = "comma")]
    Comma,
}

/// The order of the parts of a date written in digits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum DateOrder {
    /// 31/01/2024
    #[serde(alias = "dmy")]
    DayFirst,
    /// 01/31/2024
    #[serde(alias = "mdy")]
    MonthFirst,
    /// 24/01/31. A date that starts with a four-digit year is always read this way.
    #[serde(alias = "ymd")]
    YearFirst,
}

/// How one table proved to write numbers and dates, for reading a shorter one that proves nothing.
///
/// Unlike a setting, a convention gives way to what the later table shows of itself.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Conventions {
    pub(crate) decimal: Option<DecimalMark>,
    pub(crate) date_order: Option<DateOrder>,
}

fn delimiter<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<char>, D::Error> {
    let read = |text: String| match text.as_str() {
        "comma" => Ok(','),
        "semicolon" => Ok(';'),
        "tab" | "\\t" => Ok('\t'),
        "space" | "spaces" => Ok(' '),
        _ => text.parse().map_err(|_| {
            D::Error::custom("a delimiter is one character, or comma, semicolon, tab or space")
        }),
    };
    Option::<String>::deserialize(deserializer)?.map(read).transpose()
}
