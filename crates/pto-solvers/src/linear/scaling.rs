use super::program::{Program, Variable};

/// Brings the coefficients near 1 by geometric scaling, and returns each variable's new unit.
///
/// The factors are powers of two, which round nothing. Integer variables keep their unit.
pub(super) fn equilibrate(program: &mut Program) -> Vec<f64> {
    let mut units = vec![1.0; program.variables.len()];
    scale_rows(program);
    for _ in 0..3 {
        let columns = program.columns();
        let factor = |(column, variable): (&Vec<_>, &Variable)| {
            if variable.integer { 1.0 } else { balance(column) }
        };
        let factors: Vec<f64> = columns.iter().zip(&program.variables).map(factor).collect();
        for term in program.rows.iter_mut().flat_map(|row| &mut row.terms) {
            term.1 *= factors[term.0];
        }
        for ((variable, unit), factor) in program.variables.iter_mut().zip(&mut units).zip(factors)
        {
            (variable.lower, variable.upper) = (variable.lower / factor, variable.upper / factor);
            *unit *= factor;
        }
        scale_rows(program);
    }
    if !program.has_integers() {
        let factor = scale_amounts(program);
        units.iter_mut().for_each(|unit| *unit *= factor);
    }
    units
}

/// Brings a typical right-hand side or bound near 1, and returns the factor on every unit.
fn scale_amounts(program: &mut Program) -> f64 {
    let sides = program.rows.iter_mut().flat_map(|row| [&mut row.lower, &mut row.upper]);
    let bounds = program
        .variables
        .iter_mut()
        .flat_map(|variable| [&mut variable.lower, &mut variable.upper]);
    let amounts: Vec<&mut f64> = sides.chain(bounds).filter(|amount| amount.is_normal()).collect();
    let mut exponents: Vec<i32> = amounts.iter().map(|amount| exponent(**amount)).collect();
    exponents.sort_unstable();
    // Huge bounds often stand for none, so lean to the small side.
    let factor = power_of_two(exponents.get(exponents.len() / 4).copied().unwrap_or(0));
    amounts.into_iter().for_each(|amount| *amount /= factor);
    factor
}

fn scale_rows(program: &mut Program) {
    for row in &mut program.rows {
        let factor = balance(&row.terms);
        row.terms.iter_mut().for_each(|term| term.1 *= factor);
        (row.lower, row.upper) = (row.lower * factor, row.upper * factor);
    }
}

/// The power of two that puts the smallest and the largest of `entries` equally far from 1.
fn balance(entries: &[(usize, f64)]) -> f64 {
    let exponents = entries.iter().map(|entry| exponent(entry.1));
    let middle = (exponents.clone().min().unwrap_or(0) + exponents.max().unwrap_or(0)) / 2;
    power_of_two(-middle)
}

fn exponent(number: f64) -> i32 {
    (number.abs().to_bits() >> 52) as i32 - 1023
}

fn power_of_two(exponent: i32) -> f64 {
    2.0_f64.powi(exponent.clamp(-100, 100))
}
