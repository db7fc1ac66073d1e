//! How much of each item to order, before its demand is known.

mod cuts;
mod item;
mod limits;
mod stock;

pub use self::item::OrderItem;
use self::item::Prospect;
use self::limits::Limits;
use self::stock::Stock;
use crate::{
    Decision, Details, Error, Limit, Prediction, Problem, Quantity, Result, Sense, Stake, State,
};

/// The longest lead time, in instances.
const MAX_LEAD_TIME: usize = 1000;

/// What holds for all the items of an [`Order`].
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct OrderOptions {
    /// Limits on the amounts ordered.
    pub limits: Vec<Limit>,
    /// Whether what is left stays in stock.
    pub carry: bool,
    /// An order arrives this many instances later, before that one's demand.
    pub lead_time: usize,
    /// Whether the objective is the profit: each unit sold earns its shortage cost, and each that is
    /// left still costs its surplus cost. The best decisions are the same.
    pub profit: bool,
}

/// What the user reports of each item's stock and of what is on order.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Reported {
    /// Both, as they are when this instance is due.
    Measured(Vec<[f64; 2]>),
    /// Both, unless an earlier plan leaves others.
    AtFirst(Vec<[f64; 2]>),
    /// Nothing. This is the error, unless there is an earlier plan.
    Absent(String),
    /// Something that cannot be used, for this reason.
    Faulty(String),
}

/// Order each item for an uncertain demand: the newsvendor problem, with limits and stock.
///
/// An instance costs `Σ shortage_cost × lost + surplus_cost × left`, and demand that is not met is
/// lost. A decision has the least expected cost under each item's [distribution](crate::Distribution).
/// With a lead time and stock, that is the distribution of the demand until the order has arrived.
///
/// ```
/// use pto_solvers::{Limit, Order, OrderItem, OrderOptions, Problem};
///
/// // Rolls come in sixes, and the oven holds 20 pieces.
/// let items = vec![OrderItem::new(3.0, 1.0).in_packs_of(6.0), OrderItem::new(2.0, 1.0)];
/// let mut options = OrderOptions::default();
/// options.limits.push(Limit::count("the oven", 0..2).at_most(20.0));
/// let best = Order::new(items, &options)?.solve(&[13.0, 10.0])?;
/// assert_eq!((best.objective, best.decision.to_dense(2)), (7.0, vec![12.0, 8.0]));
/// # Ok::<(), pto_solvers::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Order {
    items: Vec<OrderItem>,
    limits: Limits,
    stock: Stock,
    profit: bool,
    quantities: [Quantity; 1],
    reported: Option<Reported>,
}

impl Order {
    /// Refuses costs below 0, and names the limits that cannot be met together.
    pub fn new(items: Vec<OrderItem>, options: &OrderOptions) -> Result<Self> {
        let &OrderOptions { carry, lead_time, profit, .. } = options;
        items.iter().try_for_each(OrderItem::check)?;
        if lead_time > MAX_LEAD_TIME {
            return Err(Error::Invalid(format!(
                "lead_time is {lead_time}; give a count of instances, at most {MAX_LEAD_TIME}"
            )));
        }
        let ahead = [if carry { 0 } else { lead_time }, lead_time];
        Ok(Self {
            limits: Limits::new(&items, &options.limits)?,
            stock: Stock { places: (0..items.len()).collect(), carry, lead_time },
            quantities: [Quantity { target: 0, ahead, caution: 1 }],
            reported: None,
            items,
            profit,
        })
    }

    /// Gives each item its place in the state, where instances do not all have the same items.
    pub fn with_places(mut self, places: Vec<usize>) -> Result<Self> {
        if places.len() != self.size() {
            return Err(Error::Size { expected: self.size(), found: places.len() });
        }
        self.stock.places = places;
        Ok(self)
    }

    /// Gives what was reported, for its [opening](Problem::opening).
    pub fn with_reported(self, reported: Reported) -> Self {
        Self { reported: Some(reported), ..self }
    }

    fn best(&self, prospects: &[Prospect], decision: &mut Decision) -> Result<bool> {
        let (amounts, proven) = self.limits.best(prospects)?;
        decision.select(amounts.len(), |item| (amounts[item] != 0.0, amounts[item]));
        Ok(proven)
    }

    /// What is sold and what is left of each item.
    fn serve(&self, decision: &Decision, demand: &[f64], state: &mut State) -> Vec<[f64; 2]> {
        self.stock.serve(&decision.to_dense(self.size()), demand, state)
    }
}

impl Problem for Order {
    fn size(&self) -> usize {
        self.items.len()
    }

    fn sense(&self) -> Sense {
        if self.profit { Sense::Max } else { Sense::Min }
    }

    fn is_linear(&self) -> bool {
        false
    }

    fn quantities(&self) -> &[Quantity] {
        &self.quantities
    }

    fn stake(&self, item: usize) -> Option<Stake> {
        self.items.get(item).map(OrderItem::stake)
    }

    fn start(&self) -> State {
        self.stock.empty()
    }

    fn opening(&self, expected: Option<State>) -> Result<State> {
        match (&self.reported, expected) {
            (Some(Reported::Measured(reported)), _) | (Some(Reported::AtFirst(reported)), None) => {
                Ok(self.stock.holding(reported))
            }
            (Some(Reported::Faulty(message)), _) | (Some(Reported::Absent(message)), None) => {
                Err(Error::Invalid(message.clone()))
            }
            (_, expected) => Ok(expected.unwrap_or_else(|| self.start())),
        }
    }

    fn holdings(&self, state: &State) -> Details {
        let column =
            |at: usize| (0..self.size()).map(|item| self.stock.held(item, state)[at]).collect();
        let names = [
            self.stock.carry.then_some("stock"),
            (self.stock.carry && self.stock.lead_time > 0).then_some("on_order"),
        ];
        names.into_iter().flatten().enumerate().map(|(at, name)| (name, column(at))).collect()
    }

    fn state_with(&self, holdings: &Details) -> State {
        let of_item =
            |item: usize| [0, 1].map(|at| holdings.get(at).map_or(0.0, |column| column.1[item]));
        self.stock.holding(&(0..self.size()).map(of_item).collect::<Vec<_>>())
    }

    fn decide(&self, predicted: &[f64], state: &State, decision: &mut Decision) -> Result<bool> {
        let (predicted, [first, last]) =
            (Prediction::new(self, predicted)?, self.quantities[0].ahead);
        let prospect = |(at, item)| {
            let (demand, span) = (predicted.of(at, 0), (last - first + 1) as f64);
            let usual = if span > 1.0 { demand.quantile(0.5).max(0.0) } else { 0.0 };
            // Demand that is lost before the order arrives need not be ordered.
            let held = self.stock.on_arrival(at, state, |_| usual) + (span - 1.0) * usual;
            Prospect { item, demand, span, held }
        };
        self.best(&self.items.iter().enumerate().map(prospect).collect::<Vec<_>>(), decision)
    }

    fn realize(&self, decision: &Decision, actual: &[f64], state: &mut State) -> f64 {
        let served = self.serve(decision, actual, state).into_iter().zip(actual).zip(&self.items);
        let objective =
            |(([sold, left], demand), item): (([f64; 2], &f64), &OrderItem)| match self.profit {
                true => item.shortage_cost * sold - item.surplus_cost * left,
                false => item.cost(demand - sold, left),
            };
        served.map(objective).sum()
    }

    fn foresee(&self, actual: &[f64], later: &[f64]) -> Vec<f64> {
        self.stock.demand_ahead(actual, later)
    }

    fn decide_in_hindsight(
        &self,
        actual: &[f64],
        later: Option<&[f64]>,
        state: &State,
        decision: &mut Decision,
    ) -> Result<bool> {
        let Some(ahead) = later.map(|later| self.stock.demand_ahead(actual, later)) else {
            return self.decide(actual, state, decision);
        };
        let demand =
            |at: usize, step: usize| ahead.get(self.stock.cell(at, step)).copied().unwrap_or(0.0);
        let on_arrival: Vec<f64> =
            (0..self.size()).map(|at| demand(at, self.stock.lead_time)).collect();
        let certain = Prediction::new(self, &on_arrival)?;
        let prospect = |(at, item)| {
            let held = self.stock.on_arrival(at, state, |step| demand(at, step));
            Prospect { item, demand: certain.of(at, 0), span: 1.0, held }
        };
        self.best(&self.items.iter().enumerate().map(prospect).collect::<Vec<_>>(), decision)
    }

    fn adopt(&self, amounts: &[f64], _: &State) -> Result<Decision> {
        match amounts.iter().find(|&&amount| amount < 0.0) {
            Some(amount) => Err(Error::Invalid(format!("an order is {amount}; give 0 or more"))),
            None => Ok(Decision::of_amounts(amounts)),
        }
    }

    fn outcome(&self, decision: &Decision, actual: &[f64], state: &State) -> Details {
        let served = self.serve(decision, actual, &mut state.clone());
        let [sold, left] = [0, 1].map(|at| served.iter().map(|pair| pair[at]).collect::<Vec<_>>());
        let lost: Vec<f64> =
            actual.iter().zip(&sold).map(|(demand, sold)| demand.max(0.0) - sold).collect();
        let cost = (0..served.len()).map(|at| self.items[at].cost(lost[at], left[at])).collect();
        vec![("sold", sold), ("lost", lost), ("left", left), ("cost", cost)]
    }

    fn check_true_costs(&self, costs: &[f64]) -> Result<()> {
        match self.sense().costs(costs).into_iter().find(|&demand| demand < 0.0) {
            Some(demand) => Err(Error::Invalid(format!(
                "a demand is {demand}; give 0 or more, and leave returns out"
            ))),
            None => Ok(()),
        }
    }

    fn effort(&self) -> f64 {
        self.size() as f64 * self.limits.effort_per_item()
    }
}
