//! Linear systems in `A S Aᵀ`, which for a flow is the graph's Laplacian with weights `S`.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::{factor, solve};
use faer::{MatMut, Par};

/// A Laplacian is singular, since adding a constant on a component changes nothing. Enlarging its
/// diagonal by this share picks one solution.
const RIDGE: f64 = 1e-11;
/// With a smaller budget than this, iterating is unlikely to finish.
const FEWEST_ITERATIONS: usize = 12;
const UNUSED: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Laplacian {
    /// Each node's row. Nodes that no weighted arc touches get none, which keeps QPTL's small.
    rows: Vec<u32>,
    edges: Vec<(u32, u32, f64)>,
    diagonal: Vec<f64>,
    solution: Vec<f64>,
    residual: Vec<f64>,
    direction: Vec<f64>,
    product: Vec<f64>,
    matrix: Vec<f64>,
    scratch: Option<MemBuffer>,
}

fn zeros(vector: &mut Vec<f64>, size: usize) {
    vector.clear();
    vector.resize(size, 0.0);
}

impl Laplacian {
    /// Overwrites `vector` with the solution of `(A S Aᵀ + damping I) x = vector`, with a residual
    /// of at most `accuracy` times the right-hand side.
    pub(super) fn solve(
        &mut self,
        ends: &[(u32, u32)],
        weights: &[f64],
        damping: f64,
        accuracy: f64,
        vector: &mut [f64],
    ) {
        self.assemble(vector.len(), ends, weights, damping);
        self.gather(vector);
        if !self.iterate(accuracy) {
            self.gather(vector);
            self.factorise();
        }
        for (entry, &row) in vector.iter_mut().zip(&self.rows) {
            let alone = if damping > 0.0 { *entry / damping } else { 0.0 };
            *entry = self.solution.get(row as usize).copied().unwrap_or(alone);
        }
    }

    fn assemble(&mut self, nodes: usize, ends: &[(u32, u32)], weights: &[f64], damping: f64) {
        self.rows.clear();
        self.rows.resize(nodes, UNUSED);
        self.edges.clear();
        self.diagonal.clear();
        for (&(from, to), &weight) in ends.iter().zip(weights) {
            if weight > 0.0 && from != to {
                let [from, to] = [from, to].map(|node| {
                    let row = &mut self.rows[node as usize];
                    if *row == UNUSED {
                        *row = self.diagonal.len() as u32;
                        self.diagonal.push(damping);
                    }
                    self.diagonal[*row as usize] += weight * (1.0 + RIDGE);
                    *row
                });
                self.edges.push((from, to, weight));
            }
        }
    }

    fn gather(&mut self, vector: &[f64]) {
        zeros(&mut self.residual, self.diagonal.len());
        for (&entry, &row) in vector.iter().zip(&self.rows).filter(|&(_, &row)| row != UNUSED) {
            self.residual[row as usize] = entry;
        }
    }

    /// Conjugate gradients with a Jacobi preconditioner. Returns whether they reached `accuracy`
    /// before costing as much as a factorisation.
    fn iterate(&mut self, accuracy: f64) -> bool {
        let Self { edges, diagonal, solution, residual, direction, product, .. } = self;
        let size = diagonal.len();
        // Both costs are in units of one edge's share of a product, as measured.
        let budget = (size * size + size * size / 100 * size) / (edges.len() + 3 * size + 1);
        if budget < FEWEST_ITERATIONS {
            return false;
        }
        zeros(solution, size);
        zeros(direction, size);
        let norm = |residual: &[f64]| residual.iter().map(|entry| entry * entry).sum::<f64>();
        let goal = accuracy * accuracy * norm(residual);
        let mut previous = f64::INFINITY;
        for _ in 0..budget {
            if norm(residual) <= goal {
                return true;
            }
            product.clear();
            product.extend(residual.iter().zip(&*diagonal).map(|(entry, degree)| entry / degree));
            let current = dot(residual, product);
            for row in 0..size {
                direction[row] = product[row] + current / previous * direction[row];
                product[row] = diagonal[row] * direction[row];
            }
            for &(from, to, weight) in &*edges {
                product[from as usize] -= weight * direction[to as usize];
                product[to as usize] -= weight * direction[from as usize];
            }
            let length = current / dot(direction, product);
            for row in 0..size {
                solution[row] += length * direction[row];
                residual[row] -= length * product[row];
            }
            previous = current;
        }
        norm(residual) <= goal
    }

    /// Solves by dense Cholesky factorisation, or gives 0 if the weights have overflowed.
    fn factorise(&mut self) {
        let size = self.diagonal.len();
        zeros(&mut self.matrix, size * size);
        for (row, &degree) in self.diagonal.iter().enumerate() {
            self.matrix[row * size + row] = degree;
        }
        for &(from, to, weight) in &self.edges {
            self.matrix[from.min(to) as usize * size + from.max(to) as usize] -= weight;
        }
        let scratch = self.scratch.get_or_insert_with(|| {
            let most = super::MAX_NODES;
            MemBuffer::new(factor::cholesky_in_place_scratch::<f64>(
                most,
                Par::Seq,
                Default::default(),
            ))
        });
        let stack = MemStack::new(scratch);
        let mut matrix = MatMut::from_column_major_slice_mut(&mut self.matrix, size, size);
        let (plain, tuning) = Default::default();
        zeros(&mut self.solution, size);
        if factor::cholesky_in_place(matrix.as_mut(), plain, Par::Seq, stack, tuning).is_ok() {
            self.solution.copy_from_slice(&self.residual);
            let column = MatMut::from_column_major_slice_mut(&mut self.solution, size, 1);
            solve::solve_in_place(matrix.as_ref(), column, Par::Seq, stack);
        }
    }
}

pub(super) fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}
