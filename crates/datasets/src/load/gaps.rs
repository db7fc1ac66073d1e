//! The gaps that `data.delay` leaves between the parts of a split.

use super::cases::Case;
use crate::error::invalid;
use crate::table::Table;
use crate::time::calendar::Calendar;
use crate::{Fold, Result};

/// A part of the split or the gap after it, in the order of time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Segment {
    Train,
    TrainGap,
    Validation,
    ValidationGap,
    Test,
}

impl From<Fold> for Segment {
    fn from(fold: Fold) -> Self {
        match fold {
            Fold::Train => Self::Train,
            Fold::Validation => Self::Validation,
            Fold::Test => Self::Test,
        }
    }
}

/// Sets aside the cases whose targets are unknown when a later part's first decision is due.
///
/// If it `may_move`, the validation part starts earlier by as many times as it loses.
pub(super) fn leave_gaps(calendar: &Calendar, cases: &mut [Case], may_move: bool) {
    if calendar.delay == 1 {
        return;
    }
    set_aside(calendar, cases, Segment::Test, Segment::ValidationGap);
    let times = |segment: Segment| {
        let members = cases.iter().filter(|case| case.segment == segment);
        let mut times: Vec<_> = members.map(|case| calendar.time_of(case.group)).collect();
        times.dedup();
        times
    };
    let (train, lost) = (times(Segment::Train), times(Segment::ValidationGap).len());
    let kept = train.len().saturating_sub(lost).max(calendar.delay);
    if let Some(&first) = train.get(kept).filter(|_| may_move) {
        let moves = |case: &&mut Case| case.group >= calendar.starts[first];
        for case in cases.iter_mut().filter(|case| case.segment == Segment::Train).filter(moves) {
            case.segment = Segment::Validation;
        }
    }
    set_aside(calendar, cases, Segment::Validation, Segment::TrainGap);
}

/// Moves to `gap` the earlier cases that are unknown when the part `later` begins.
fn set_aside(calendar: &Calendar, cases: &mut [Case], later: Segment, gap: Segment) {
    let mut due = cases.iter().filter(|case| case.segment == later).map(|case| case.group);
    let Some(first) = due.next() else { return };
    let known = calendar.known(&(first..due.next_back().unwrap_or(first) + 1));
    for case in cases.iter_mut().filter(|case| case.segment < gap && case.group >= known) {
        case.segment = gap;
    }
}

/// Refuses the parts that the column `name` gave to `cases`, unless each is later than the last.
pub(super) fn check_time_order(
    calendar: &Calendar,
    cases: &[Case],
    table: &Table,
    name: &str,
) -> Result<()> {
    for (before, case) in cases.iter().zip(cases.iter().skip(1)) {
        let is_later = calendar.time_of(case.group) > calendar.time_of(before.group);
        if case.segment < before.segment || case.segment > before.segment && !is_later {
            invalid!(
                "{}: the parts in `{name}` are out of time order at instances `{}` and `{}`, so \
                 with data.lags, data.history or data.delay a model would learn from the targets \
                 that it is tested on; put train before validation before test, or give shares \
                 or dates as data.split",
                table.place(case.instance.rows()[0]),
                before.instance.id(),
                case.instance.id()
            );
        }
    }
    Ok(())
}
