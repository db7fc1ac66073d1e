/// The root above `low` of a decreasing function, to within `tolerance` in its value.
///
/// `function` returns its value and how fast it falls. Its last call is at the point returned.
/// Newton's method starts at `start`; steps are limited until the root is bracketed, and give way
/// to bisection whenever they stop shrinking.
pub(super) fn root(
    mut function: impl FnMut(f64) -> (f64, f64),
    mut low: f64,
    start: f64,
    tolerance: f64,
) -> f64 {
    let (mut point, mut high, mut reach) = (start, f64::INFINITY, 1.0);
    let mut strides = [f64::INFINITY; 2];
    for remaining in (0..200).rev() {
        let (value, slope) = function(point);
        if value.abs() <= tolerance || value.is_nan() || remaining == 0 {
            break;
        }
        *(if value > 0.0 { &mut low } else { &mut high }) = point;
        let mut next = point + (value / slope).clamp(-reach, reach);
        if (high - low).is_infinite() {
            reach *= 4.0;
        } else if !(low < next && next < high && (next - point).abs() < 0.5 * strides[0]) {
            next = 0.5 * (low + high);
            if next == low || next == high {
                break;
            }
        }
        strides = [strides[1], (next - point).abs()];
        point = next;
    }
    point
}
