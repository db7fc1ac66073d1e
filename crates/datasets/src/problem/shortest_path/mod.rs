mod trip;

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pto_solvers::{Graph, Problem, ShortestPath};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Factory, Form, Guide, IsSet, Key, Layout, NodeName, Posed, ProblemKind, Setting};
use crate::arrange::group::Group;
use crate::arrange::order::required_labels;
use crate::error::invalid;
use crate::table::{Kind, Labels, Table};
use crate::{Columns, Error, Result};
pub use trip::Trip;

pub(super) const GUIDE: Guide = Guide {
    layout: Layout::Route,
    suits: |table| ends(table).is_some(),
    guess: |clues| {
        let ends = ends(clues.table).or_else(|| paired_ends(clues.table));
        let end = |side: usize| ends.map(|ends| ends[side].into());
        let node = |names| clues.per_instance(names).filter(|_| is_one_trip(clues.is_set));
        vec![
            ("from", end(0)),
            ("to", end(1)),
            ("source", node(&["source", "origin"])),
            ("destination", node(&["destination"])),
        ]
    },
    ..Guide::new("shortest-path", KEYS)
};

const KEYS: &[Key] = &[
    Key::needed("from", Form::Column, "\"from\"", "The column of the node where each arc starts"),
    Key::needed("to", Form::Column, "\"to\"", "The column of the node where each arc ends"),
    Key::needed("source", Form::Text, "\"A\"", "The node where the route starts").when(is_one_trip),
    Key::needed("destination", Form::Text, "\"B\"", "The node where the route ends")
        .when(is_one_trip),
    Key::optional(
        "trips",
        Form::Path,
        "",
        "A table of trips, in place of one source and destination",
    ),
];

const ENDS: [[&str; 2]; 4] =
    [["from", "to"], ["from_node", "to_node"], ["tail", "head"], ["start_node", "end_node"]];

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
    /// What the table of trips holds.
    #[serde(skip)]
    routed: Vec<Trip>,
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
            routed: Vec::new(),
        }
    }
}

impl ProblemKind for ShortestPathSpec {
    fn columns(&self) -> Vec<&str> {
        let nodes = [&self.source, &self.destination].into_iter().flatten();
        [&*self.from, &*self.to].into_iter().chain(nodes.filter_map(Setting::column)).collect()
    }

    fn label_columns(&self) -> Vec<&str> {
        self.columns()
    }

    fn files(&self) -> Vec<(&'static str, &Path)> {
        self.trips.iter().map(|path| ("problem.trips", &**path)).collect()
    }

    fn paths_mut(&mut self) -> Vec<&mut PathBuf> {
        self.trips.iter_mut().collect()
    }

    fn open(&mut self) -> Result<()> {
        self.routed = self.trips.as_deref().map(Trip::read).transpose()?.unwrap_or_default();
        Ok(())
    }

    fn fitted(&self) -> Option<Value> {
        Some(json!(self.routed))
    }

    fn restore(&mut self, fitted: Value) -> serde_json::Result<()> {
        serde_json::from_value(fitted).map(|trips| self.routed = trips)
    }

    fn trips(&self) -> &[Trip] {
        &self.routed
    }

    fn read_trips(&mut self, path: &Path) -> Result<()> {
        Trip::read(path).map(|trips| self.routed = trips)
    }

    fn factory<'a>(
        &'a self,
        table: &'a Table,
        _: &'a Columns,
        groups: &[&Group],
    ) -> Result<Factory<'a>> {
        let trips = &self.routed;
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
                    let mut positions = [of(None), of(Some(group.id.as_str()))].concat();
                    positions.sort_unstable();
                    let network = networks.of(group)?;
                    let pose = |&position: &usize| {
                        let trip: &Trip = &trips[position];
                        let place = || format!("{}, trip `{}`", group.place(table), trip.id);
                        network.trip(&trip.source, &trip.destination, place)
                    };
                    let problems = positions.iter().map(pose).collect::<Result<_>>()?;
                    Ok(Posed { problems, trips: positions, notes: Vec::new() })
                }))
            }
            _ => invalid!(
                "a shortest path needs problem.source and problem.destination, or problem.trips; \
                 give one or the other"
            ),
        }
    }
}

fn is_one_trip(is_set: IsSet) -> bool {
    !is_set("problem.trips")
}

/// The columns of `table` that seem to hold the ends of its arcs.
fn ends(table: &Table) -> Option<[&str; 2]> {
    let find = |name| Some(table.column(name).ok()?.name());
    ENDS.iter().find_map(|&[from, to]| Some([find(from)?, find(to)?]))
}

/// Two columns that share a node and are named alike but for the end, as `Origin ID` and
/// `Destination ID` are.
fn paired_ends(table: &Table) -> Option<[&str; 2]> {
    let words = ENDS.iter().chain(&[["origin", "destination"], ["start", "end"]]);
    let pairs = words.flat_map(|[from, to]| {
        table.columns().iter().filter_map(move |start| {
            let name = start.name().to_lowercase();
            let other = name.contains(from).then(|| name.replacen(from, to, 1))?;
            Some([start, table.column(&other).ok()?])
        })
    });
    let mut pairs = pairs.filter(|[start, end]| {
        let (starts, ends) = (start.labels(), end.labels());
        let nodes: HashSet<&String> = starts.names().iter().collect();
        start.kind() != Kind::Time
            && start.times_of_day().is_none()
            && ends.names().iter().any(|node| nodes.contains(node))
    });
    pairs.next().map(|pair| pair.map(|column| column.name()))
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
