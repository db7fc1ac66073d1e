mod variables;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pto_solvers::{LinearModel, LinearOptions, LinearProgram, LinearSolver, Problem};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::setting::seconds;
use super::{Factory, Form, Guide, Key, Layout, Posed, ProblemKind, Setting};
use crate::arrange::Arranged;
use crate::arrange::group::Group;
use crate::error::invalid;
use crate::table::Table;
use crate::{Columns, Error, Result};
pub use variables::Variables;
use variables::{Namer, suggestion};

/// The text is saved in a model's header, which safetensors caps at 100 MB.
const MAX_BYTES: u64 = 1 << 25;
/// A warning names this many variables.
const MOST_NAMED: usize = 24;

/// The items that had a row in training, by what `{}` stands for, each with its typical target.
type Priced = BTreeMap<String, Option<f64>>;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
struct Fitted {
    /// The text of the file.
    program: String,
    priced: Priced,
}

pub(super) const GUIDE: Guide =
    Guide { layout: Layout::Variables, ..Guide::new("linear-program", KEYS) };

const KEYS: &[Key] = &[
    Key::needed(
        "file",
        Form::Path,
        "\"model.lp\"",
        "The LP or MPS file, whose variables are the items",
    ),
    // Timestamps are no variables' names.
    Key::optional(
        "variables",
        Form::Text,
        "\"net_{}\"",
        "The variable that a target prices; {} is the item, or its slot from 0",
    )
    .when(|is_set| is_set("data.period") && !is_set("data.item")),
    Key::optional(
        "absent",
        Form::Text,
        "",
        "With \"zero\", the default, a variable whose row is missing is held at 0; with \"keep\" it has the \
         file's coefficient",
    ),
];

/// `kind = "linear-program"`
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct LinearProgramSpec {
    /// The LP or MPS file.
    pub file: PathBuf,
    /// Right-hand sides that replace the file's, by the constraint's name.
    #[serde(default)]
    pub rhs: BTreeMap<String, Setting<f64>>,
    /// The most seconds that one solve may take.
    pub time_limit: Option<f64>,
    /// The variables that an item's target prices. By default it is the one of the item's name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub variables: Option<Variables>,
    /// The number of an instance's first slot in those patterns. By default it is 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_slot: Option<usize>,
    /// What becomes of a variable that has a row in some instances, but none in this one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub absent: Absent,
    /// Who solves it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub solver: LinearSolver,
    #[serde(skip)]
    fitted: Fitted,
}

/// What becomes of a linear program's variable in an instance that lacks its row.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Absent {
    /// It keeps the file's objective coefficient.
    Keep,
    /// It is held at 0.
    #[default]
    Zero,
}

/// A run's stamp covers its config, so a key that was added later is written only when it is set.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl LinearProgramSpec {
    /// The model in `file`, as it stands there.
    pub fn new(file: impl Into<PathBuf>) -> Self {
        let (rhs, time_limit, variables, first_slot, absent, solver, fitted) = Default::default();
        Self { file: file.into(), rhs, time_limit, variables, first_slot, absent, solver, fitted }
    }

    fn read(&self) -> Result<String> {
        let file = self.file.display();
        let mut bytes = Vec::new();
        let read = |file: File| file.take(MAX_BYTES + 1).read_to_end(&mut bytes);
        match File::open(&self.file).and_then(read) {
            Err(cause) => invalid!("{file}: cannot be read ({cause}); check problem.file"),
            Ok(count) if count as u64 > MAX_BYTES => invalid!(
                "{file}: passes the limit of {MAX_BYTES} bytes in an LP or MPS file; solve a model \
                 this large with kind = \"command\""
            ),
            Ok(_) => {}
        }
        Ok(crate::table::decode(&bytes).into_owned())
    }

    /// What a schema remembers of the training table's items.
    fn priced(&self, columns: &Columns, arranged: &Arranged) -> Result<Priced> {
        let Some(namer) = Namer::new(self, columns)? else {
            return Ok(Priced::new());
        };
        let (groups, mut sums) = (&arranged.groups, HashMap::new());
        sums.extend(
            groups.iter().flat_map(|group| namer.all(group)).map(|item| (item, (0.0, 0.0))),
        );
        // A fault in the targets is for those who learn from them to report.
        let targets = arranged.table.column(&columns.target).and_then(|column| column.numbers());
        let targets = targets.unwrap_or_default();
        // The rows are not yet split, and the oldest are for training.
        for group in &groups[..groups.len().div_ceil(4)] {
            for (item, &row) in namer.available(group).into_iter().zip(&group.rows) {
                if let Some(target) = targets.get(row).filter(|target| !target.is_nan()) {
                    sums.entry(item).and_modify(|sum| *sum = (sum.0 + target, sum.1 + 1.0));
                }
            }
        }
        let mean = |(sum, count): (f64, f64)| Some(sum / count).filter(|mean| mean.is_finite());
        Ok(sums.into_iter().map(|(item, sum)| (item.to_string(), mean(sum))).collect())
    }

    fn options(&self) -> Result<LinearOptions> {
        if let Err(cause) = self.solver.check_available() {
            invalid!("problem.solver: {cause}");
        }
        let options = LinearOptions::default().with_solver(self.solver);
        Ok(match self.time_limit {
            Some(limit) => options.with_time_limit(seconds("time_limit", limit)?),
            None => options,
        })
    }

    /// `error`, with a better remedy where the `items` fit the model badly as a whole.
    fn reword(
        &self,
        error: pto_solvers::Error,
        model: &LinearModel,
        namer: &Namer,
        items: &[Vec<(String, f64)>],
    ) -> pto_solvers::Error {
        let names: HashSet<&String> = model.variables().iter().collect();
        let variables = || items.iter().flatten().map(|term| &term.0);
        let Some(unknown) = variables().find(|name| !names.contains(name)) else { return error };
        let slots = names.iter().filter_map(|name| namer.slot_of(name));
        let (first, least) = (self.first_slot.unwrap_or(0), slots.min());
        pto_solvers::Error::Invalid(if let Some(least) = least.filter(|&least| least > first) {
            format!(
                "the model has no variable `{unknown}`, as the slots count from {first} and its \
                 variables from {least}; set problem.first_slot = {least}"
            )
        } else if !variables().any(|name| names.contains(name)) {
            format!("{error}{}", suggestion(model.variables()))
        } else if namer.slot_of(unknown).is_some() {
            format!(
                "the model has no variable `{unknown}` for one of these {} slots, which count from \
                 {first}; give it enough for the longest instance",
                items.len()
            )
        } else {
            return error;
        })
    }

    /// The warning about an instance's `absent` variables.
    fn note(&self, absent: &[&String]) -> Option<String> {
        let shown: Vec<_> =
            absent.iter().take(MOST_NAMED).map(|name| format!("`{name}`")).collect();
        let names = match absent.len() - shown.len() {
            _ if absent.is_empty() => return None,
            0 => shown.join(", "),
            more => format!("{} and {more} more", shown.join(", ")),
        };
        Some(match self.absent {
            Absent::Keep => format!(
                "there is no row for {names}. Such a variable keeps the file's coefficient and can \
                 still be chosen; add its row, or set problem.absent = \"zero\""
            ),
            Absent::Zero => format!("there is no row for {names}. Such a variable is held at 0"),
        })
    }
}

impl ProblemKind for LinearProgramSpec {
    fn columns(&self) -> Vec<&str> {
        self.rhs.values().filter_map(Setting::column).collect()
    }

    fn files(&self) -> Vec<(&'static str, &Path)> {
        vec![("problem.file", &self.file)]
    }

    fn paths_mut(&mut self) -> Vec<&mut PathBuf> {
        vec![&mut self.file]
    }

    fn open(&mut self) -> Result<()> {
        self.read().map(|text| self.fitted.program = text)
    }

    fn fit(&mut self, columns: &Columns, arranged: &Arranged) -> Result<()> {
        self.priced(columns, arranged).map(|priced| self.fitted.priced = priced)
    }

    fn fitted(&self) -> Option<Value> {
        Some(json!(self.fitted))
    }

    fn restore(&mut self, fitted: Value) -> serde_json::Result<()> {
        serde_json::from_value(fitted).map(|fitted| self.fitted = fitted)
    }

    /// With `variables`, a day of 25 hours may just be too long for the model.
    fn stops_at_invalid(&self) -> bool {
        self.variables.is_none()
    }

    fn factory<'a>(
        &'a self,
        table: &'a Table,
        columns: &'a Columns,
        groups: &[&Group],
    ) -> Result<Factory<'a>> {
        let file = self.file.display();
        let model = LinearModel::parse(&self.fitted.program)
            .map_err(|source| Error::Problem { place: file.to_string(), source })?;
        let Some(namer) = Namer::new(self, columns)? else {
            invalid!(
                "a linear program needs data.item; set it to the column of variable names{}",
                suggestion(model.variables())
            );
        };
        let (model, shared) = (Arc::new(model), self.options()?);
        let here: HashSet<_> = groups.iter().flat_map(|group| namer.all(group)).collect();
        let seen =
            here.iter().map(|item| &**item).chain(self.fitted.priced.keys().map(String::as_str));
        let seen: HashSet<_> = seen.flat_map(|item| namer.terms(item)).map(|term| term.0).collect();
        let mut priced = model.variables().to_vec();
        let first = self.first_slot.unwrap_or(0);
        priced.retain(|name| {
            seen.contains(name) || namer.slot_of(name).is_some_and(|slot| slot >= first)
        });
        let sides: Vec<_> =
            self.rhs.values().map(|side| side.numbers(table)).collect::<Result<_>>()?;
        let mut known: HashMap<_, (Arc<dyn Problem>, Option<String>)> = HashMap::new();
        Ok(Box::new(move |group| {
            let sides: Vec<f64> = sides.iter().map(|side| side(group)).collect::<Result<_>>()?;
            let bits: Vec<u64> = sides.iter().map(|side| side.to_bits()).collect();
            let key = (namer.available(group), namer.unavailable(group), bits);
            let posed = |(problem, note): (_, Option<_>)| Posed {
                notes: note.into_iter().collect(),
                ..Posed::from(problem)
            };
            if let Some(found) = known.get(&key) {
                return Ok(posed(found.clone()));
            }
            let items: Vec<_> = key.0.iter().map(|item| namer.terms(item)).collect();
            let shut: Vec<_> = key.1.iter().flat_map(|item| namer.terms(item)).collect();
            let listed: HashSet<_> =
                items.iter().flatten().chain(&shut).map(|term| &term.0).collect();
            let absent: Vec<_> = priced.iter().filter(|name| !listed.contains(name)).collect();

            let held = absent.iter().copied().filter(|_| self.absent == Absent::Zero);
            let held = held.chain(shut.iter().map(|term| &term.0));
            let options = held.fold(shared.clone(), LinearOptions::with_zero);
            let sides = self.rhs.keys().zip(sides);
            let options = sides.fold(options, |all, (name, side)| all.with_rhs(name, side));
            let typical =
                key.0.iter().map(|item| self.fitted.priced.get(&**item).copied().flatten());
            let options = options
                .with_typical_values(typical.map(|target| target.unwrap_or(f64::NAN)).collect());
            let problem = LinearProgram::with_sums(model.clone(), &items, &options);
            let problem = problem.map_err(|source| Error::Problem {
                place: format!("{}, in {file}", group.place(table)),
                source: self.reword(source, &model, &namer, &items),
            })?;
            let found = (Arc::new(problem) as Arc<dyn Problem>, self.note(&absent));
            known.insert(key, found.clone());
            Ok(posed(found))
        }))
    }
}
