//! A score of an order of items that is far less noisy than the regret of one choice among them.

/// The regret of taking the k items of least `predicted` cost, as a mean over every k. Among equal predictions, each
/// order is as likely.
pub fn misorder(predicted: &[f64], costs: &[f64]) -> f64 {
    let mut items: Vec<(f64, f64)> = predicted.iter().copied().zip(costs.iter().copied()).collect();
    items.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut best = costs.to_vec();
    best.sort_unstable_by(f64::total_cmp);
    let taken = items.chunk_by(|a, b| a.0 == b.0).flat_map(|equals| {
        std::iter::repeat_n(
            equals.iter().map(|item| item.1).sum::<f64>() / equals.len() as f64,
            equals.len(),
        )
    });
    let excess =
        taken.zip(best).enumerate().map(|(rank, (cost, best))| rank as f64 * (best - cost));
    excess.sum::<f64>() / costs.len().max(1) as f64
}

#[cfg(test)]
mod tests {
    use super::misorder;

    #[test]
    fn it_is_the_mean_regret_over_every_k() {
        let costs = [5.0, 1.0, 2.0, 9.0];
        // The best one, two, three and four cost 1, 3, 8 and 17.
        assert_eq!(misorder(&[0.0, 1.0, 3.0, 2.0], &costs), (4.0 + 3.0 + 7.0 + 0.0) / 4.0);
        assert_eq!(misorder(&costs, &costs), 0.0);
        assert_eq!(misorder(&[0.0; 4], &costs), (3.25 + 5.5 + 4.75 + 0.0) / 4.0);
    }
}
