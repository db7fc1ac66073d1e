//! Stock and outstanding orders as a problem's state.
//!
//! Each place has a row: its stock, then what arrives in each of the next `lead_time` instances.
//! The state grows as items appear, and what it lacks is 0.

use crate::State;

#[derive(Debug, Clone)]
pub(super) struct Stock {
    /// Each item's place.
    pub(super) places: Vec<usize>,
    pub(super) carry: bool,
    pub(super) lead_time: usize,
}

impl Stock {
    fn width(&self) -> usize {
        self.lead_time + 1
    }

    pub(super) fn cell(&self, item: usize, column: usize) -> usize {
        self.places[item] * self.width() + column
    }

    fn make_room(&self, rows: &mut Vec<f64>) {
        let places = self.places.iter().max().map_or(0, |last| last + 1);
        rows.resize(rows.len().max(places * self.width()), 0.0);
    }

    pub(super) fn empty(&self) -> State {
        vec![0.0; if self.carry || self.lead_time > 0 { self.width() } else { 0 }]
    }

    /// The state with each item's stock and what is on order, which is taken to arrive next.
    pub(super) fn holding(&self, reported: &[[f64; 2]]) -> State {
        let mut state = self.empty();
        self.make_room(&mut state);
        for (item, &[stock, on_order]) in reported.iter().enumerate().take(self.places.len()) {
            state[self.cell(item, 0)] = stock;
            state[self.cell(item, self.lead_time.min(1))] += on_order;
        }
        state
    }

    /// The stock of `item`, and what is on order.
    pub(super) fn held(&self, item: usize, state: &State) -> [f64; 2] {
        let read = |column| state.get(self.cell(item, column)).copied().unwrap_or(0.0);
        [read(0), (1..=self.lead_time).map(read).sum()]
    }

    /// What `item` will have in stock when an order that is made now arrives, given the `demand` of
    /// each instance until then.
    pub(super) fn on_arrival(
        &self,
        item: usize,
        state: &State,
        demand: impl Fn(usize) -> f64,
    ) -> f64 {
        let read = |column| state.get(self.cell(item, column)).copied().unwrap_or(0.0);
        let serve = |stock: f64, step| (stock + read(step + 1) - demand(step)).max(0.0);
        if self.carry { (0..self.lead_time).fold(read(0), serve) } else { 0.0 }
    }

    /// Places the `orders` and serves the `demand`. Gives what is sold and left of each item.
    pub(super) fn serve(&self, orders: &[f64], demand: &[f64], state: &mut State) -> Vec<[f64; 2]> {
        let sell = |stock: f64, demand: f64| {
            let sold = demand.max(0.0).min(stock);
            [sold, stock - sold]
        };
        if !self.carry && self.lead_time == 0 {
            return orders
                .iter()
                .zip(demand)
                .map(|(&order, &demand)| sell(order, demand))
                .collect();
        }
        self.make_room(state);
        // Orders arrive for the items that this instance lacks, too.
        for row in state.chunks_mut(self.width()) {
            row[0] = if self.carry { row[0] } else { 0.0 };
            if let [stock, arriving, ..] = row {
                *stock += std::mem::take(arriving);
                row[1..].rotate_left(1);
            }
        }
        let serve = |(item, (order, &demand)): (usize, (&f64, &f64))| {
            state[self.cell(item, self.lead_time)] += order;
            let [sold, left] = sell(state[self.cell(item, 0)], demand);
            state[self.cell(item, 0)] = left;
            [sold, left]
        };
        orders.iter().zip(demand).enumerate().map(serve).collect()
    }

    /// Rows of each place's `demand` now and in the next `lead_time` instances, given those rows
    /// from one instance `later`.
    pub(super) fn demand_ahead(&self, demand: &[f64], later: &[f64]) -> Vec<f64> {
        let mut rows = later.to_vec();
        self.make_room(&mut rows);
        for row in rows.chunks_mut(self.width()) {
            row.rotate_right(1);
            row[0] = 0.0;
        }
        for (item, &demand) in demand.iter().enumerate().take(self.places.len()) {
            rows[self.cell(item, 0)] = demand;
        }
        rows
    }
}
