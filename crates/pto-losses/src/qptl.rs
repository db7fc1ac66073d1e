use crate::Kind;
use crate::relaxed::{Regulariser, Relaxed, Response};

pub(crate) const KIND: Kind =
    Kind::new(Quadratic::NAME, |gamma, _| Box::new(Relaxed::new(Quadratic { gamma })))
        .with_parameter("gamma", 0.5, &[0.03, 0.15, 0.5, 3.0])
        .only_where(Relaxed::<Quadratic>::check)
        .with_solves(25.0);

/// The quadratic programming task loss (Wilder et al. 2019): the regret of the relaxed decision
/// that minimises `ĉ · x + γ ‖x‖²`, differentiated through its optimality conditions.
#[derive(Clone, Copy)]
struct Quadratic {
    gamma: f64,
}

impl Regulariser for Quadratic {
    const NAME: &str = "qptl";

    fn respond(self, reduced: f64) -> Response {
        let slope = 0.5 / self.gamma;
        let free = -slope * reduced;
        let inside = free > 0.0 && free < 1.0;
        Response { amount: free.clamp(0.0, 1.0), slope: if inside { slope } else { 0.0 } }
    }

    fn slack(self, _price: f64) -> Response {
        Response { amount: 0.0, slope: 0.0 }
    }

    fn weights(self) -> (f64, f64) {
        (self.gamma, 0.0)
    }

    fn secant(self, reduced: f64, amount: f64, aim: f64) -> f64 {
        let (curvature, aim) = (2.0 * self.gamma, aim.clamp(0.0, 1.0));
        if amount > 0.0 && amount < 1.0 {
            1.0 / curvature
        } else if (aim - amount).abs() > 1e-4 {
            (aim - amount) / (reduced + curvature * aim)
        } else {
            // An arc that is to stay at its bound drops out, which keeps the system small.
            0.0
        }
    }
}
