use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::PathBuf;
use std::sync::Arc;

use pto_solvers::{Graph, Problem, ShortestPath};
use serde::{Deserialize, Serialize};

use super::{Factory, NodeName, Posed, Setting, Trip};
use crate::arrange::group::Group;
use crate::arrange::order::required_labels;
use crate::error::invalid;
use crate::table::{Labels, Table};
use crate::{Error, Result};

/// `kind = "shortest-path"`, with either `source` and `destination`, or `trips`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ShortestPathSpec {
    /// The column of the node where each arc starts.
    pub from: String,
    /// The column of the node where each arc ends.
    pub to: String,
    /// Where the one trip starts.
    pub source: Option<Setting<NodeName>>,
    /// Where it ends.
    pub destination: Option<Setting<NodeName>>,
    /// A table of trips that share each instance's costs.
    pub trips: Option<PathBuf>,
    /// Whether no arc costs less than zero, so that a negative prediction counts as zero.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub non_negative: bool,
}

impl ShortestPathSpec {
    /// One trip from `source` to `destination`, over arcs whose ends are in `from` and `to`.
    pub fn new(from: &str, to: &str, source: &str, destination: &str) -> Self {
        let node = |name: &str| Some(Setting::Value(NodeName(name.into())));
        Self {
            from: from.into(),
            to: to.into(),
            source: node(source),
            destination: node(destination),
            trips: None,
            non_negative: false,
        }
    }

    pub(super) fn factory<'a>(
        &'a self,
        table: &'a Table,
        trips: &'a [Trip],
        groups: &[&Group],
    ) -> Result<Factory<'a>> {
        let ends = [
            required_labels(table, table.column(&self.from)?)?,
            required_labels(table, table.column(&self.to)?)?,
        ];
        let mut networks =
            Networks { table, ends, non_negative: self.non_negative, known: HashMap::new() };
        match (&self.source, &self.destination, &self.trips) {
            (Some(source), Some(destination), None) if trips.is_empty() => {
                let (source, destination) = (source.names(table)?, destination.names(table)?);
                Ok(Box::new(move |group| {
                    let place = || group.place(table);
                    Ok(networks
                        .of(group)?
                        .trip(&source(group)?, &destination(group)?, place)?
                        .into())
                }))
            }
            // Trips given later, to decide on, take the place of the one trip.
            (Some(_), Some(_), None) | (None, None, Some(_)) => {
                let mut by_instance: HashMap<Option<&str>, Vec<usize>> = HashMap::new();
                for (position, trip) in trips.iter().enumerate() {
                    by_instance.entry(trip.instance.as_deref()).or_default().push(position);
                }
                let has_trips = |group: &&Group| by_instance.contains_key(&Some(group.id.as_str()));
                if !by_instance.contains_key(&None) && !groups.iter().any(has_trips) {
                    invalid!(
                        "{}: no trip belongs to any of its instances; give trips whose \
                         `instance` is one of them, such as `{}`",
                        table.name(),
                        groups.first().map_or("", |group| &group.id)
                    );
                }
                Ok(Box::new(move |group| {
                    let of = |instance| by_instance.get(&instance).cloned().unwrap_or_default();
                    let mut own = [of(None), of(Some(group.id.as_str()))].concat();
                    own.sort_unstable();
                    let network = networks.of(group)?;
                    let pose = |&position: &usize| {
                        let trip: &Trip = &trips[position];
                        let place = || format!("{}, trip `{}`", group.place(table), trip.id);
                        network.trip(&trip.source, &trip.destination, place)
                    };
                    let problems = own.iter().map(pose).collect::<Result<_>>()?;
                    Ok(Posed { problems, trips: own, notes: Vec::new() })
                }))
            }
            _ => invalid!(
                "a shortest path needs problem.source and problem.destination, or problem.trips; \
                 give one or the other"
            ),
        }
    }
}

/// The distinct graphs in a table, by their arcs' label codes.
struct Networks<'a> {
    table: &'a Table,
    ends: [Labels; 2],
    non_negative: bool,
    known: HashMap<Vec<[u32; 2]>, Network>,
}

struct Network {
    graph: Arc<Graph>,
    non_negative: bool,
    trips: HashMap<(usize, usize), Arc<dyn Problem>>,
}

impl Networks<'_> {
    fn of(&mut self, group: &Group) -> Result<&mut Network> {
        let codes = |&row: &usize| [0, 1].map(|end| self.ends[end].codes()[row]);
        let vacant = match self.known.entry(group.rows.iter().map(codes).collect()) {
            Entry::Occupied(known) => return Ok(known.into_mut()),
            Entry::Vacant(vacant) => vacant,
        };
        let (mut names, mut numbers) = (Vec::new(), HashMap::new());
        let mut node = |end: usize, code: u32| {
            let name = &self.ends[end].names()[code as usize];
            *numbers.entry(name).or_insert_with(|| {
                names.push(name.clone());
                names.len() - 1
            })
        };
        let arcs = vacant.key().iter().map(|&[from, to]| (node(0, from), node(1, to))).collect();
        let graph = Graph::new(names, arcs)
            .map_err(|source| Error::Problem { place: group.place(self.table), source })?;
        let non_negative = self.non_negative;
        Ok(vacant.insert(Network { graph: Arc::new(graph), non_negative, trips: HashMap::new() }))
    }
}

impl Network {
    fn trip(
        &mut self,
        source: &str,
        destination: &str,
        place: impl Fn() -> String,
    ) -> Result<Arc<dyn Problem>> {
        let node = |name: &str| {
            self.graph.node(name).ok_or_else(|| {
                let cause = format!("no arc starts or ends at node `{name}`; check its spelling");
                Error::Problem { place: place(), source: pto_solvers::Error::Invalid(cause) }
            })
        };
        let ends = (node(source)?, node(destination)?);
        Ok(match self.trips.entry(ends) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(vacant) => {
                let path = ShortestPath::new(self.graph.clone(), ends.0, ends.1)
                    .map_err(|source| Error::Problem { place: place(), source })?;
                vacant.insert(Arc::new(path.with_non_negative(self.non_negative))).clone()
            }
        })
    }
}
