//! `objectives.csv`: a ledger, decision by decision.

use std::io::{self, Write};

use pto_sim::Ledger;

use crate::Cells;
use crate::spreadsheet::io_error;

/// `instance`, `trip` if there are trips, `hindsight`, then each method's objective.
pub(crate) fn write_objectives(out: impl Write, ledger: &Ledger) -> io::Result<()> {
    let (mut csv, methods) = (csv::Writer::from_writer(out), ledger.methods());
    let has_trips = ledger.ids().iter().any(|id| id.trip.is_some());
    let names = ["instance"].into_iter().chain(has_trips.then_some("trip")).chain(["hindsight"]);
    let names = names.chain(methods.iter().map(|method| &*method.name));
    csv.serialize(names.map(|name| Cells::Guarded.text(name)).collect::<Vec<_>>())
        .map_err(io_error)?;
    for (at, id) in ledger.ids().iter().enumerate() {
        let ids = [&id.instance].into_iter().chain(&id.trip).map(|id| Cells::Guarded.text(id));
        let costs = methods.iter().map(|method| method.account.decisions[at].cost);
        let costs = [ledger.model().decisions[at].hindsight].into_iter().chain(costs);
        let objectives = costs.map(|cost| ledger.objective(cost));
        csv.serialize((ids.collect::<Vec<_>>(), objectives.collect::<Vec<_>>()))
            .map_err(io_error)?;
    }
    csv.flush()
}
