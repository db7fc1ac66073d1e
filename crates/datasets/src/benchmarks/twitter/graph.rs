//! `Graph_exp.npy`: the incidence matrix, the features and the costs, back to back.

use std::io::{self, Read};

use npyz::Order;

use crate::table::npy;

#[derive(Debug, Clone)]
pub(super) struct Graph {
    pub nodes: usize,
    pub arcs: Vec<(usize, usize)>,
    pub features: Matrix,
    pub costs: Vec<f64>,
}

#[derive(Debug, Clone)]
pub(super) struct Matrix {
    rows: usize,
    pub columns: usize,
    order: Order,
    values: Vec<f64>,
}

impl Matrix {
    /// Reads the next array of the stream. A vector becomes one column.
    fn read(stream: &mut dyn Read) -> io::Result<Self> {
        let array = npy::open(stream)?;
        let (rows, columns) = match *array.shape() {
            [rows @ 1..=u64::MAX] => (rows as usize, 1),
            [rows @ 1..=u64::MAX, columns @ 1..=u64::MAX] => (rows as usize, columns as usize),
            ref shape => return Err(io::Error::other(format!("unexpected shape {shape:?}"))),
        };
        if rows.checked_mul(columns).is_none() {
            return Err(io::Error::other(format!("unexpected shape {:?}", array.shape())));
        }
        let order = array.order();
        // Grown as the values arrive, since a damaged header may claim any size.
        let mut values = Vec::new();
        for value in array.data::<f64>().map_err(io::Error::other)? {
            values.push(value?);
        }
        Ok(Self { rows, columns, order, values })
    }

    pub fn at(&self, row: usize, column: usize) -> f64 {
        match self.order {
            Order::C => self.values[row * self.columns + column],
            Order::Fortran => self.values[column * self.rows + row],
        }
    }
}

pub(super) fn parse(stream: &mut dyn Read) -> Result<Graph, String> {
    let mut next = |name| Matrix::read(stream).map_err(|error| format!("the {name}: {error}"));
    let (incidence, features, costs) = (next("incidence")?, next("features")?, next("costs")?);
    if features.rows != incidence.columns || costs.values.len() != incidence.columns {
        return Err(format!(
            "{} arcs, but {} rows of features and {} costs",
            incidence.columns,
            features.rows,
            costs.values.len()
        ));
    }
    Ok(Graph { nodes: incidence.rows, arcs: arcs(&incidence)?, features, costs: costs.values })
}

/// An arc runs from its +1 row to its −1 row.
fn arcs(incidence: &Matrix) -> Result<Vec<(usize, usize)>, String> {
    let mut arcs: Vec<(usize, usize)> = Vec::new();
    for arc in 0..incidence.columns {
        let entries: Vec<(usize, f64)> = (0..incidence.rows)
            .map(|node| (node, incidence.at(node, arc)))
            .filter(|&(_, entry)| entry != 0.0)
            .collect();
        arcs.push(match entries[..] {
            [(from, 1.0), (to, -1.0)] | [(to, -1.0), (from, 1.0)] => (from, to),
            // A self-loop's entries cancel, which hides its node. Arcs are listed by head, so it
            // takes the previous arc's; no simple path uses it wherever it is.
            [] => arcs.last().map_or((0, 0), |&(_, head)| (head, head)),
            _ => return Err(format!("incidence column {arc} is not one +1 and one -1")),
        });
    }
    Ok(arcs)
}
