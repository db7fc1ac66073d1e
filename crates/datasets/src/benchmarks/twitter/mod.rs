//! Shortest paths on a Twitter ego network.

mod graph;
mod trips;

use std::io::{self, BufWriter, Write};
use std::path::Path;

use super::{Error, archive};
use graph::Graph;
use trips::Trip;

/// The network and trips of Mandi & Guns (2020), on SNAP's ego 78813 (McAuley & Leskovec 2012).
///
/// All trips share one cost vector, whatever their fold, so the benchmark measures memorising.
#[derive(Debug, Clone)]
pub struct Twitter {
    graph: Graph,
    trips: Vec<Trip>,
}

impl Twitter {
    /// Reads the archive of `Graph_exp.npy` and `instances.pickle`. The pickle is parsed as data:
    /// nothing in it is executed.
    pub fn read(archive: &Path) -> Result<Self, Error> {
        let graph = archive::parse_member(archive, "Graph_exp.npy", graph::parse)?;
        let trips = archive::parse_member(archive, "instances.pickle", |pickle| {
            trips::parse(pickle, graph.nodes)
        })?;
        Ok(Self { graph, trips })
    }

    /// Writes `network,arc,from,to,f0,f1,…,cost`, where `network` is always `ego`.
    pub fn write_arcs(&self, out: impl Write) -> io::Result<()> {
        let mut out = BufWriter::new(out);
        let Graph { arcs, features, costs, .. } = &self.graph;
        write!(out, "network,arc,from,to")?;
        for feature in 0..features.columns {
            write!(out, ",f{feature}")?;
        }
        writeln!(out, ",cost")?;
        for (arc, ((from, to), cost)) in arcs.iter().zip(costs).enumerate() {
            write!(out, "ego,{arc},{from},{to}")?;
            for feature in 0..features.columns {
                write!(out, ",{}", features.at(arc, feature))?;
            }
            writeln!(out, ",{cost}")?;
        }
        out.flush()
    }

    /// Writes `trip,source,destination,fold`, where `fold` is `train`, `validation` or `test`.
    pub fn write_trips(&self, out: impl Write) -> io::Result<()> {
        let mut out = BufWriter::new(out);
        writeln!(out, "trip,source,destination,fold")?;
        for (trip, Trip { source, destination, fold }) in self.trips.iter().enumerate() {
            writeln!(out, "{trip},{source},{destination},{fold}")?;
        }
        out.flush()
    }
}
