use crate::{Error, Kind, Result};

/// Every loss in this crate. A line here enrols a loss in configs, comparisons and shared tests.
const KINDS: &[Kind] = &[
    crate::l2::KIND,
    crate::spo_plus::KIND,
    crate::dbb::KIND,
    crate::neural_sort::KIND,
    crate::qptl::KIND,
    crate::intopt::KIND,
    crate::pfy::KIND,
    crate::imle::KIND,
    crate::nce::KIND,
    crate::ltr_listwise::KIND,
    crate::ltr_pairwise::KIND,
    crate::pg::KIND,
    crate::pinball::KIND,
    crate::poisson::KIND,
];

impl Kind {
    /// Every loss in this crate.
    pub fn all() -> &'static [Kind] {
        KINDS
    }

    /// The loss called `name`.
    pub fn named(name: &str) -> Result<&'static Kind> {
        KINDS.iter().find(|kind| kind.name() == name).ok_or_else(|| {
            let names: Vec<_> = KINDS.iter().map(|kind| kind.name()).collect();
            Error::Invalid(format!("there is no loss `{name}`; use one of {}", names.join(", ")))
        })
    }
}
