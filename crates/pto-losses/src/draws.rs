use pto_solvers::Truth;

/// How many perturbations to draw for `truth`, given the count for a truth with one task.
///
/// Each draw is solved for every task, so many tasks already average out much of the noise.
pub(crate) fn draws(for_one_task: usize, truth: &Truth) -> usize {
    for_one_task.div_ceil(truth.tasks().len())
}
