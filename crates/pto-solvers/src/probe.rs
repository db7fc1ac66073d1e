//! Made-up values, under which a problem is solved to learn how much work a solve is.

/// The `number`th fixed sequence of numbers spread evenly between 0 and 1, by SplitMix64.
pub(crate) fn probe(number: u64) -> impl Iterator<Item = f64> {
    (number << 32..).map(|count: u64| {
        let mut bits = (count + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (bits >> 11) as f64 / (1_u64 << 53) as f64
    })
}

/// The mean `work` of up to three probes. A slow one is not repeated.
pub(crate) fn mean_work(mut work: impl FnMut(u64) -> f64) -> f64 {
    let (mut total, mut count) = (0.0, 0);
    while count < 3 && total < 2e6 {
        total += work(count);
        count += 1;
    }
    total / count as f64
}
