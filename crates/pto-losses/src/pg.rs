use pto_solvers::Decision;

use crate::{Error, Example, Kind, Loss, Result};

pub(crate) const KIND: Kind = Kind::new("pg", |sigma, _| Box::new(Pg { sigma, ..Pg::default() }))
    .with_parameter("sigma", 0.3, &[0.03, 0.1, 0.3, 0.9])
    .with_solves(2.0);

/// The perturbation-gradient loss with a central difference (Huang & Gupta 2024).
///
/// The true cost of `z(ĉ)` is the slope of the optimal value `V(ĉ) = min_z ĉ · z` along `c`. The loss
/// is `(V(ĉ + σc) − V(ĉ − σc)) / 2σ − c · z*`, with gradient `(z(ĉ + σc) − z(ĉ − σc)) / 2σ`, and tends
/// to the regret as `σ` shrinks. The paper's loss leaves out the constant `c · z*`.
#[derive(Default)]
struct Pg {
    sigma: f64,
    /// The costs a step ahead and a step behind, and the decisions for them.
    shifted: [Vec<f64>; 2],
    decisions: [Decision; 2],
}

impl Loss for Pg {
    fn accumulate(
        &mut self,
        example: Example,
        predicted: &[f64],
        gradient: &mut [f64],
    ) -> Result<f64> {
        let (costs, tasks, sigma) = (example.truth.costs(), example.truth.tasks(), self.sigma);
        let has_fixed_costs = tasks.iter().any(|task| !task.problem().ignores_scale());
        if has_fixed_costs && sigma >= 1.0 {
            return Err(Error::Invalid(format!(
                "sigma of `pg` is {sigma}, which would cancel this problem's fixed costs; give a \
                 number below 1"
            )));
        }
        for (shifted, step) in self.shifted.iter_mut().zip([sigma, -sigma]) {
            // Fixed costs are part of both `ĉ` and `c`, so the sum has them `1 + step` times over.
            let scale = if has_fixed_costs { 1.0 + step } else { 1.0 };
            shifted.clear();
            shifted
                .extend(predicted.iter().zip(costs).map(|(guess, c)| (guess + step * c) / scale));
        }

        let (share, width) = (1.0 / tasks.len() as f64, 2.0 * sigma);
        let [ahead, behind] = &mut self.decisions;
        let mut sum = 0.0;
        for task in tasks {
            task.problem().minimize(&self.shifted[0], ahead)?;
            task.problem().minimize(&self.shifted[1], behind)?;
            let gap = |costs| ahead.dot(costs) - behind.dot(costs);
            // How much better `behind` is under ĉ − σc. An unproven answer may be worse, and
            // `ahead` is then the better minimiser of both terms.
            let lead = gap(predicted) - sigma * gap(costs);
            sum += ahead.dot(costs) - task.cost() + lead.max(0.0) / width;
            if lead >= 0.0 {
                ahead.add_to(gradient, share / width);
                behind.add_to(gradient, -share / width);
            }
        }
        Ok(share * sum)
    }
}
