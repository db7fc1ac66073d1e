//! Which clock a table's times are read on.

use super::Arranger;
use crate::describe::columns::is_named;
use crate::error::invalid;
use crate::table::{Column, Kind, Stamp, Table};
use crate::time::moment::Reading;
use crate::time::timing::Basis;
use crate::time::zone::says_utc;
use crate::{Clock, Result, Stamps, Zone};

impl Arranger<'_> {
    /// Gives the `stamps` of `column` that state no offset the one that the config does.
    pub(super) fn imply_offset(&mut self, column: &Column, stamps: &mut [Option<Stamp>]) {
        let Clock { zone: Some(zone), written_in, .. } = &self.columns.clock else { return };
        let mut bare = stamps.iter_mut().flatten().filter(|stamp| stamp.offset.is_none());
        if let Some(offset) = written_in.as_ref().and_then(Zone::fixed_offset) {
            bare.for_each(|stamp| stamp.offset = Some(offset));
        } else if says_utc(column.name()) && zone.fixed_offset() != Some(0) && bare.next().is_some()
        {
            self.warnings.push(format!(
                "{}: the times in `{}` state no offset, so they are taken as on the clock of {zone}; \
                 if they are in UTC, set data.written_in = \"UTC\"",
                self.table.name(),
                column.name()
            ));
        }
    }

    /// Settles how times are read: on the stated zone, else on the model's clock, else on the one
    /// that the table shows. `stamped` is the column of a period, and `ids` those that name things.
    pub(super) fn choose_clock(
        &mut self,
        table: &Table,
        stamped: Option<(&Column, &[Option<Stamp>])>,
        ids: [Option<&Column>; 2],
    ) {
        if let Some(zone) = &self.columns.clock.zone {
            (self.timing.basis, self.reading) =
                (Basis::Zone(zone.clone()), Reading::Zone(zone.clone()));
            return;
        }
        self.reading = self.model.map_or(Reading::Written, |model| model.basis.reading());
        let is_feature = |column: &&Column| {
            let names = self.columns.features.as_ref();
            names.is_none_or(|names| names.iter().any(|name| is_named(table, column, name)))
        };
        let others = ids.into_iter().flatten().chain(table.columns().iter().filter(is_feature));
        let with_offsets =
            others.filter(|column| column.kind() == Kind::Time).filter_map(|column| {
                let stamps = column.stamps().ok()??;
                stamps
                    .iter()
                    .flatten()
                    .any(|stamp| stamp.offset.is_some())
                    .then_some((column, stamps))
            });
        let found = with_offsets.take(usize::from(stamped.is_none())).next();
        let found = found.as_ref().map(|(column, stamps)| (*column, &stamps[..]));
        let Some((column, stamps)) = stamped.or(found) else { return };
        let warning;
        if let Some(model) = self.model {
            (self.reading, warning) = model.basis.reading_of(column, stamps);
        } else {
            (self.timing.basis, warning) = Basis::of(column, stamps);
            self.reading = self.timing.basis.reading();
        }
        self.warnings.extend(warning.map(|warning| format!("{}: {warning}", table.name())));
    }

    /// Refuses a key that this table gives nothing to work on.
    pub(super) fn check_clock(&self, is_cut: bool, has_items: bool) -> Result<()> {
        let clock = &self.columns.clock;
        if clock.written_in.is_some() && self.columns.period.is_none() {
            invalid!(
                "data.written_in is about timestamps; give them as data.instance, with data.period"
            );
        }
        let key = match () {
            _ if is_cut => return Ok(()),
            _ if clock.day_start.is_some() => "day_start",
            _ if has_items => return Ok(()),
            _ if clock.slot.is_some() => "slot",
            _ if clock.stamps == Stamps::End => "stamps",
            _ => return Ok(()),
        };
        invalid!(
            "{}: data.{key} needs to know when each row's slot is; give timestamps as \
             data.instance with data.period, or dates as data.instance with times of day or \
             a day's numbered slots as data.item",
            self.table.name()
        )
    }
}
