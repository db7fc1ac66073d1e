//! The grid shortest-path benchmark.

use std::io::{BufWriter, Write};

use super::draws::Draws;
use super::polynomial::Polynomial;
use super::{Error, require};

/// Shortest paths across a square grid (Elmachtoub & Grigas, *Smart "Predict, then Optimize"*).
///
/// Each instance draws x ~ N(0, I₅), and its arcs cost
/// ((Bx/√5 + 3)^degree + 1) × Uniform(1 ± noise), where B ~ Bernoulli(½) is drawn once.
///
/// The columns are `instance,arc,from,to,x1,…,x5,cost`. Nodes are numbered row by row from 0, and
/// arcs go right and down, so the usual trip is from 0 to size² − 1.
#[derive(Debug, Clone)]
#[must_use]
pub struct Grid {
    seed: u64,
    size: usize,
    degree: u32,
    noise: f64,
    instances: usize,
}

impl Grid {
    /// A 5 × 5 grid of degree 8 and noise 0.5, with 1000 instances.
    pub fn new(seed: u64) -> Self {
        Self { seed, size: 5, degree: 8, noise: 0.5, instances: 1000 }
    }

    /// Nodes along each side, 2 to 1000.
    pub fn size(self, size: usize) -> Self {
        Self { size, ..self }
    }

    /// Degree of the polynomial, 1 to 32. At 1, a linear model is the true one.
    pub fn degree(self, degree: u32) -> Self {
        Self { degree, ..self }
    }

    /// Half-width of the multiplicative noise, 0 to 1.
    pub fn noise(self, noise: f64) -> Self {
        Self { noise, ..self }
    }

    /// Number of instances.
    pub fn instances(self, instances: usize) -> Self {
        Self { instances, ..self }
    }

    /// Writes the table as CSV.
    pub fn write(&self, out: impl Write) -> Result<(), Error> {
        require((2..=1000).contains(&self.size), "size", self.size, "2 to 1000")?;
        let arcs = self.arcs();
        let mut costs =
            Polynomial::new(Draws::new(self.seed), arcs.len(), self.degree, self.noise)?;
        let mut out = BufWriter::new(out);
        writeln!(out, "instance,arc,from,to,x1,x2,x3,x4,x5,cost")?;
        for instance in 0..self.instances {
            let drawn = costs.instance();
            for (arc, ((from, to), cost)) in arcs.iter().zip(drawn.outcomes).enumerate() {
                writeln!(out, "{instance},{arc},{from},{to},{},{cost:.6}", drawn.features)?;
            }
        }
        Ok(out.flush()?)
    }

    fn arcs(&self) -> Vec<(usize, usize)> {
        let size = self.size;
        let leaving = |node: usize| {
            let right = (node % size + 1 < size).then_some((node, node + 1));
            let down = (node / size + 1 < size).then_some((node, node + size));
            right.into_iter().chain(down)
        };
        (0..size * size).flat_map(leaving).collect()
    }
}
