//! The open offers of a sweep, sorted by cost.

use crate::headroom::least;

/// A way for `slot` to leave up to `amount` more in the store, at `cost` per unit.
#[derive(Clone, Copy, Default)]
pub(super) struct Offer {
    pub(super) cost: f64,
    pub(super) amount: f64,
    pub(super) slot: u32,
    /// Whether accepting it means less trade, not more.
    pub(super) calms: bool,
}

/// The open offers are `offers[from..to]`, cheapest first, with spare places on both sides.
///
/// Among equal costs, those that calm come first, so that a tie means no trade.
pub(super) struct Book<'a> {
    pub(super) offers: &'a mut [Offer],
    pub(super) from: usize,
    pub(super) to: usize,
}

impl Book<'_> {
    pub(super) fn open(&self) -> &[Offer] {
        &self.offers[self.from..self.to]
    }

    /// Inserts an offer from the dear end, ahead of those of equal cost.
    #[inline(always)]
    pub(super) fn insert_dear(&mut self, offer: Offer) {
        self.to += 1;
        let open = &mut self.offers[self.from..self.to];
        let mut at = open.len() - 1;
        while at > 0 && open[at - 1].cost >= offer.cost {
            open[at] = open[at - 1];
            at -= 1;
        }
        open[at] = offer;
    }

    /// Inserts an offer from the cheap end, behind those of equal cost.
    #[inline(always)]
    pub(super) fn insert_cheap(&mut self, offer: Offer) {
        self.from -= 1;
        let (open, mut at) = (&mut self.offers[self.from..self.to], 0);
        while at + 1 < open.len() && open[at + 1].cost <= offer.cost {
            open[at] = open[at + 1];
            at += 1;
        }
        open[at] = offer;
    }

    /// Accepts this `amount` of the cheapest offers, and gives `add` each one's slot and part.
    #[inline(always)]
    pub(super) fn accept(&mut self, mut amount: f64, mut add: impl FnMut(usize, f64)) {
        while amount > 0.0 && self.from < self.to {
            let offer = &mut self.offers[self.from];
            let part = least(offer.amount, amount);
            add(offer.slot as usize, part);
            offer.amount -= part;
            amount -= part;
            self.from += usize::from(offer.amount == 0.0);
        }
    }

    /// Withdraws this `amount` of the dearest offers.
    #[inline(always)]
    pub(super) fn withdraw(&mut self, mut amount: f64) {
        while amount > 0.0 && self.from < self.to {
            let offer = &mut self.offers[self.to - 1];
            let part = least(offer.amount, amount);
            offer.amount -= part;
            amount -= part;
            self.to -= usize::from(offer.amount == 0.0);
        }
    }
}
