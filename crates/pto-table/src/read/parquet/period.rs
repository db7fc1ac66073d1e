//! pandas' periods, which Parquet holds as counts since 1970.

use super::values::timestamp;

const DAY: i64 = 86_400;

#[derive(Clone, Copy)]
pub(super) enum Period {
    Year,
    Quarter,
    Month,
    /// It ends this many days after a Sunday.
    Week(i64),
    BusinessDay,
    Seconds(i64),
    /// So many to the second.
    Fraction(i64),
}

impl Period {
    /// From a type such as `period[M]`, `period[15min]` or `period[W-SUN]`. A multiple is still
    /// counted in single units.
    pub fn new(numpy_type: &str) -> Option<Self> {
        let frequency = numpy_type.strip_prefix("period[")?.strip_suffix(']')?;
        let frequency = frequency.trim_start_matches(|letter: char| letter.is_ascii_digit());
        let (unit, anchor) = frequency.split_once('-').unwrap_or((frequency, "SUN"));
        let weekdays = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"];
        Some(match unit {
            "Y" | "A" => Self::Year,
            "Q" => Self::Quarter,
            "M" => Self::Month,
            "W" => Self::Week(weekdays.iter().position(|&day| day == anchor)? as i64),
            "B" => Self::BusinessDay,
            "D" => Self::Seconds(DAY),
            "h" | "H" => Self::Seconds(3600),
            "min" | "T" => Self::Seconds(60),
            "s" | "S" => Self::Seconds(1),
            "ms" | "L" => Self::Fraction(1_000),
            "us" | "U" => Self::Fraction(1_000_000),
            "ns" | "N" => Self::Fraction(1_000_000_000),
            _ => return None,
        })
    }

    /// The period as pandas writes it in a CSV: `2024`, `2024Q1`, `2024-01`, a range or a time.
    pub fn text(self, count: i64) -> String {
        let day = |days: i64| timestamp(days.saturating_mul(DAY), 1);
        // No calendar reaches this far, and the sums below then cannot overflow.
        let near = count.clamp(-1 << 40, 1 << 40);
        match self {
            // Not a time.
            _ if count == i64::MIN => String::new(),
            Self::Year => (1970 + near).to_string(),
            Self::Quarter => format!("{}Q{}", 1970 + near.div_euclid(4), near.rem_euclid(4) + 1),
            Self::Month => format!("{}-{:02}", 1970 + near.div_euclid(12), near.rem_euclid(12) + 1),
            // 1970 began on a Thursday, in week 1.
            Self::Week(end) => format!("{}/{}", day(7 * near + end - 10), day(7 * near + end - 4)),
            Self::BusinessDay => day((near + 3).div_euclid(5) * 7 + (near + 3).rem_euclid(5) - 3),
            Self::Seconds(length) => timestamp(near * length, 1),
            Self::Fraction(per_second) => timestamp(count, per_second),
        }
    }
}
