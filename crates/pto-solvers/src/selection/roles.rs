//! A selection in which every chosen item fills exactly one role.
//!
//! A variable for each item and role would give the search many equal decisions to go through. So
//! roles with the same factor share their variables, and Hall's theorem (1935) becomes limits: the
//! items that fit only some set of roles may not outnumber that set's places. Roles are given out last.

use std::collections::BTreeSet;

use super::builder::SelectionBuilder;
use super::constraints::Constraints;
use crate::error::check_values;
use crate::{Decision, Details, Error, Limit, Problem, Result, Selection, Sense, State};

/// A set of roles, as bits.
type Roles = u64;
const MAX_ROLES: usize = Roles::BITS as usize;
/// The most sets of roles that need a limit.
const MAX_SETS: usize = 2000;

/// Some places in a [`LineUp`].
#[derive(Debug, Clone, PartialEq)]
pub struct Role {
    name: String,
    takes: Vec<usize>,
    count: usize,
    factor: f64,
}

impl Role {
    /// This `count` of places for any of the items that it `takes`.
    pub fn new(
        name: impl Into<String>,
        count: usize,
        takes: impl IntoIterator<Item = usize>,
    ) -> Self {
        Self { name: name.into(), takes: takes.into_iter().collect(), count, factor: 1.0 }
    }

    /// The same role, in which an item's value counts this many times.
    pub fn with_factor(self, factor: f64) -> Self {
        Self { factor, ..self }
    }
}

/// An item, in any of some roles that have one factor.
#[derive(Debug, Clone, Copy)]
struct Variable {
    item: usize,
    roles: Roles,
}

/// A [`Selection`] that fills every place of some [`Role`]s. Its setting `role` is each item's role by
/// position, or NaN.
///
/// ```
/// use pto_solvers::{Problem, Role, Selection, Sense};
///
/// // Item 1 can play both positions, and the captain counts twice.
/// let roles = [Role::new("back", 1, [0, 1]), Role::new("wing", 1, [1, 2]), Role::new("captain", 1, 0..4).with_factor(2.0)];
/// let team = Selection::builder(4, Sense::Max).build_with_roles(&roles)?;
/// let best = team.solve(&[3.0, 5.0, 1.0, 9.0])?;
/// assert_eq!(best.objective, 26.0);
/// assert_eq!(team.settings(&best.decision)[0].1[..2], [0.0, 1.0]);
/// # Ok::<(), pto_solvers::Error>(())
/// ```
#[derive(Debug)]
pub struct LineUp {
    /// By ascending item.
    variables: Vec<Variable>,
    selection: Selection,
    roles: Vec<Role>,
    quantities: Vec<f64>,
}

impl SelectionBuilder {
    /// The selection in which each item is taken at most once, and all `roles` are filled.
    pub fn build_with_roles(self, roles: &[Role]) -> Result<LineUp> {
        let plain = self.checked()?;
        let fits = fits(roles, &plain)?;
        let mut classes: Vec<Roles> =
            roles.iter().map(|role| set(roles, |other| other.factor == role.factor)).collect();
        classes.sort_unstable();
        classes.dedup();
        let (mut variables, mut starts) = (Vec::new(), vec![0]);
        for (item, fit) in fits.iter().enumerate() {
            variables.extend(
                classes
                    .iter()
                    .map(|class| Variable { item, roles: fit & class })
                    .filter(|variable| variable.roles != 0),
            );
            starts.push(variables.len());
        }
        let of_item = |item: usize| starts[item]..starts[item + 1];
        let spread = |limit: &Limit| {
            let terms = limit
                .terms
                .iter()
                .flat_map(|&(item, weight)| of_item(item).map(move |at| (at, weight)));
            Limit { terms: terms.collect(), ..limit.clone() }
        };
        let mut limits: Vec<Limit> = plain.limits.iter().map(spread).collect();
        for &class in &classes {
            limits.extend(hall(roles, class, &variables)?);
        }
        if classes.len() > 1 {
            let places = roles.iter().map(|role| role.count as f64).sum();
            limits
                .push(Limit::count("the places of all roles", 0..variables.len()).exactly(places));
            let twice = (0..fits.len()).map(of_item).filter(|range| range.len() > 1);
            limits.extend(
                twice.map(|range| Limit::count("one role for each item", range).at_most(1.0)),
            );
        }
        let quantity = |variable: &Variable| {
            plain.quantities[variable.item] * roles[variable.roles.trailing_zeros() as usize].factor
        };
        let (most, quantities) =
            (vec![1.0; variables.len()], variables.iter().map(quantity).collect());
        let selection = Selection::new(Constraints { limits, most, quantities, ..plain.clone() })?;
        Ok(LineUp { variables, selection, roles: roles.into(), quantities: plain.quantities })
    }
}

fn set(roles: &[Role], is_member: impl Fn(&Role) -> bool) -> Roles {
    roles.iter().enumerate().filter(|(_, role)| is_member(role)).map(|(at, _)| 1 << at).sum()
}

fn members(roles: Roles) -> impl Iterator<Item = usize> {
    (0..MAX_ROLES).filter(move |at| roles >> at & 1 == 1)
}

/// The roles that each item can fill.
fn fits(roles: &[Role], plain: &Constraints) -> Result<Vec<Roles>> {
    let refuse = |message: String| Err(Error::Invalid(message));
    if !(1..=MAX_ROLES).contains(&roles.len()) {
        return refuse(format!("there are {} roles; give from 1 to {MAX_ROLES}", roles.len()));
    } else if !plain.whole || plain.most.iter().any(|&most| most >= 2.0) {
        return refuse("an item fills one role, whole; remove `amount` and `most`".into());
    }
    let mut fits = vec![0; plain.most.len()];
    for (at, Role { name, takes, count, factor }) in roles.iter().enumerate() {
        if !(1e-6..=1e6).contains(factor) {
            return refuse(format!("role `{name}` has the factor {factor}; give a number above 0"));
        } else if let Some(item) = takes.iter().find(|&&item| item >= fits.len()) {
            return refuse(format!(
                "role `{name}` takes item {item}, but there are only {}; count items from 0",
                fits.len()
            ));
        }
        takes
            .iter()
            .filter(|&&item| plain.most[item] >= 1.0)
            .for_each(|&item| fits[item] |= 1 << at);
        let takers = fits.iter().filter(|&&fit| fit >> at & 1 == 1).count();
        if takers < *count {
            return Err(Error::Infeasible(format!(
                "role `{name}` needs {count}, and only {takers} items fit it"
            )));
        }
    }
    Ok(fits)
}

/// The limits under which the chosen `variables` of a `class` of roles can be matched to its places.
fn hall(roles: &[Role], class: Roles, variables: &[Variable]) -> Result<Vec<Limit>> {
    let fits: BTreeSet<Roles> =
        variables.iter().map(|variable| variable.roles).filter(|fit| fit & class != 0).collect();
    // The limit of a set that falls into two parts follows from theirs.
    let (mut sets, mut open) = (fits.clone(), Vec::from_iter(fits.iter().copied()));
    while let Some(set) = open.pop() {
        open.extend(
            fits.iter()
                .filter(|&fit| fit & set != 0)
                .map(|fit| fit | set)
                .filter(|&joined| sets.insert(joined)),
        );
        if sets.len() > MAX_SETS {
            return Err(Error::Invalid(format!(
                "the roles overlap in more than the limit of {MAX_SETS} ways; state roles that take the same items as one, with a count"
            )));
        }
    }
    sets.insert(class);
    let limit = |set: Roles| {
        let places: f64 = members(set).map(|at| roles[at].count as f64).sum();
        let names: Vec<&str> = members(set).map(|at| roles[at].name.as_str()).collect();
        let within = (0..variables.len()).filter(|&at| variables[at].roles & !set == 0);
        let limit =
            Limit::count(format!("the {places} places of `{}`", names.join("`, `")), within);
        if set == class { limit.exactly(places) } else { limit.at_most(places) }
    };
    Ok(sets.into_iter().map(limit).collect())
}

impl LineUp {
    /// Gives the variable at `position` among those that `fit` a place, and moves others on if it must.
    fn place(
        &self,
        position: usize,
        fit: &[Roles],
        given: &mut [usize],
        tried: &mut Roles,
    ) -> bool {
        for role in members(fit[position]) {
            if *tried >> role & 1 == 1 {
                continue;
            }
            *tried |= 1 << role;
            let holders: Vec<usize> =
                (0..given.len()).filter(|&other| given[other] == role).collect();
            if holders.len() < self.roles[role].count
                || holders.into_iter().any(|other| self.place(other, fit, given, tried))
            {
                given[position] = role;
                return true;
            }
        }
        false
    }
}

impl Problem for LineUp {
    fn size(&self) -> usize {
        self.quantities.len()
    }

    fn sense(&self) -> Sense {
        self.selection.sense()
    }

    fn minimize(&self, costs: &[f64], decision: &mut Decision) -> Result<bool> {
        check_values(costs, self.size())?;
        let (costs, mut chosen): (Vec<f64>, _) =
            (self.variables.iter().map(|variable| costs[variable.item]).collect(), Decision::new());
        let proven = self.selection.minimize(&costs, &mut chosen)?;
        decision.clear();
        for &(at, entry) in chosen.entries() {
            decision.push(self.variables[at].item, entry);
            decision.settings.push(at as f64);
        }
        Ok(proven)
    }

    fn settings(&self, decision: &Decision) -> Details {
        let chosen = || decision.settings.iter().filter_map(|&at| self.variables.get(at as usize));
        let fit: Vec<Roles> = chosen().map(|variable| variable.roles).collect();
        let (mut given, mut roles) = (vec![usize::MAX; fit.len()], vec![f64::NAN; self.size()]);
        for position in 0..fit.len() {
            self.place(position, &fit, &mut given, &mut 0);
        }
        chosen().zip(given).for_each(|(variable, role)| roles[variable.item] = role as f64);
        vec![("role", roles)]
    }

    fn adopt(&self, amounts: &[f64], _: &State) -> Result<Decision> {
        let entries =
            amounts.iter().zip(&self.quantities).map(|(amount, quantity)| amount * quantity);
        Ok(Decision::of_amounts(&entries.collect::<Vec<_>>()))
    }

    fn adopt_settings(&self, decision: &mut Decision, settings: &Details) {
        let Some((_, roles)) = settings.first() else { return };
        let factor = |role: f64| {
            self.roles.get(role as usize).filter(|_| !role.is_nan()).map_or(1.0, |role| role.factor)
        };
        let entries = decision
            .to_dense(self.size())
            .into_iter()
            .zip(roles)
            .map(|(entry, &role)| entry * factor(role));
        *decision = Decision::of_amounts(&entries.collect::<Vec<_>>());
    }

    fn amount(&self, _: usize, _: f64) -> f64 {
        1.0
    }

    fn ignores_offset(&self) -> bool {
        self.quantities.windows(2).all(|pair| pair[0] == pair[1])
    }

    fn effort(&self) -> f64 {
        self.selection.effort()
    }
}
