/// `tanh(x)` to within 1e-13, without branches or calls, so that loops over it vectorise.
#[inline(always)]
pub(crate) fn tanh(x: f64) -> f64 {
    // Adding 1.5 × 2^52 rounds to a whole number and leaves that number in the low bits.
    const ROUND: f64 = 6_755_399_441_055_744.0;
    const TAYLOR: [f64; 12] = {
        let (mut terms, mut n) = ([1.0; 12], 1);
        while n < terms.len() {
            terms[n] = terms[n - 1] / n as f64;
            n += 1;
        }
        terms
    };
    // exp(y) = 2^k exp(r), with |r| ≤ ln(2) / 2. Beyond 20, tanh is 1 in double precision.
    let y = if x.abs() < 20.0 { -2.0 * x.abs() } else { -40.0 };
    let shifted = y * std::f64::consts::LOG2_E + ROUND;
    let r = y - (shifted - ROUND) * std::f64::consts::LN_2;
    let power_of_two = f64::from_bits(shifted.to_bits().wrapping_add(1023) << 52);
    let exp = power_of_two * TAYLOR.iter().rev().fold(0.0, |sum, term| sum * r + term);
    ((1.0 - exp) / (1.0 + exp)).copysign(x)
}

#[cfg(test)]
mod tests {
    #[test]
    fn agrees_with_the_standard_library() {
        let steps = (-30_000..=30_000).map(|step| f64::from(step) * 1e-3);
        for x in steps.chain([1e-300, 1e300, f64::NEG_INFINITY]) {
            assert!((super::tanh(x) - x.tanh()).abs() < 1e-13, "at {x}");
        }
    }
}
