//! How a line of an MPS file divides into fields.

/// The characters that each field takes up in the fixed format.
const FIELDS: [(usize, usize); 6] = [(1, 3), (4, 12), (14, 22), (24, 36), (39, 47), (49, 61)];

#[derive(Clone, Copy)]
pub(super) enum Layout {
    Free,
    Fixed,
}

impl Layout {
    /// The fields that are not blank, or `None` if there is text between them.
    ///
    /// From the third field on, a `$` starts a comment, unless it starts a name that `is_declared`.
    pub(super) fn split(self, line: &str, is_declared: impl Fn(&str) -> bool) -> Option<Vec<&str>> {
        let is_comment = |number: usize, field: &str| {
            field == "$" || (number >= 2 && field.starts_with('$') && !is_declared(field))
        };
        if let Self::Free = self {
            let words = line.split_whitespace().enumerate();
            let data = words.take_while(|&(number, word)| !is_comment(number, word));
            return Some(data.map(|(_, word)| word).collect());
        }
        let part = |from: usize, to: usize| line.get(from.min(line.len())..to.min(line.len()));
        let (mut fields, mut last) = (Vec::new(), 0);
        for (number, (from, to)) in FIELDS.into_iter().enumerate() {
            part(last, from).filter(|gap| gap.trim().is_empty())?;
            let field = part(from, to)?.trim();
            if is_comment(number, field) {
                return Some(fields);
            }
            fields.extend(Some(field).filter(|field| !field.is_empty()));
            last = to;
        }
        part(last, last + 1)?.trim().is_empty().then_some(fields)
    }
}
