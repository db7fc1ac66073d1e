use crate::Kind;
use crate::relaxed::{Regulariser, Relaxed, Response};

pub(crate) const KIND: Kind =
    Kind::new(Barrier::NAME, |mu, _| Box::new(Relaxed::new(Barrier { mu })))
        .with_parameter("mu", 0.1, &[0.003, 0.02, 0.1, 1.0])
        .only_where(Relaxed::<Barrier>::check)
        .with_solves(35.0);

/// IntOpt (Mandi & Guns 2020): the regret of the point on the relaxation's central path that
/// minimises `ĉ · x − μ Σ ln(slack)`, differentiated through its optimality conditions.
///
/// The slacks are `x`, `1 − x` and any unused capacity. The paper stops an interior-point solver
/// once its barrier weight falls below a threshold; `μ` is that weight, and is met exactly.
#[derive(Clone, Copy)]
struct Barrier {
    mu: f64,
}

impl Regulariser for Barrier {
    const NAME: &str = "intopt";

    fn respond(self, reduced: f64) -> Response {
        // The root of r = μ/x − μ/(1 − x), as a distance from the nearer bound so nothing cancels.
        let width = 2.0 * self.mu;
        let near = width / (width + reduced.abs() + (reduced * reduced + width * width).sqrt());
        let far = 1.0 - near;
        Response {
            amount: if reduced > 0.0 { near } else { far },
            slope: (near * far).powi(2) / (self.mu * (near * near + far * far)),
        }
    }

    fn slack(self, price: f64) -> Response {
        Response { amount: self.mu / price, slope: self.mu / (price * price) }
    }

    fn weights(self) -> (f64, f64) {
        (0.0, self.mu)
    }

    fn secant(self, _reduced: f64, amount: f64, aim: f64) -> f64 {
        // The aim must stay inside the bounds: go at most nine tenths of the way to either.
        let aim = aim.max(0.1 * amount).min(1.0 - 0.1 * (1.0 - amount));
        let (low, high) = (amount * aim, (1.0 - amount) * (1.0 - aim));
        low * high / (self.mu * (low + high))
    }
}
