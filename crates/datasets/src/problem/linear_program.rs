use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::Read;
use std::path::PathBuf;
use std::sync::Arc;

use pto_solvers::{LinearModel, LinearOptions, LinearProgram, Problem};
use serde::{Deserialize, Serialize};

use super::setting::seconds;
use super::{Factory, Setting};
use crate::error::invalid;
use crate::table::Table;
use crate::{Error, Result, Schema};

/// The text is saved in a model's header, which safetensors caps at 100 MB.
const MAX_BYTES: u64 = 1 << 25;

/// `kind = "linear-program"`
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct LinearProgramSpec {
    /// The LP or MPS file. The items are the names of its variables.
    pub file: PathBuf,
    /// Right-hand sides that replace the file's, by the constraint's name.
    #[serde(default)]
    pub rhs: BTreeMap<String, Setting<f64>>,
    /// The most seconds that one solve may take.
    pub time_limit: Option<f64>,
}

impl LinearProgramSpec {
    /// The model in `file`, as it stands there.
    pub fn new(file: impl Into<PathBuf>) -> Self {
        Self { file: file.into(), rhs: BTreeMap::new(), time_limit: None }
    }

    pub(super) fn read(&self) -> Result<String> {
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

    pub(super) fn factory<'a>(&'a self, table: &'a Table, schema: &Schema) -> Result<Factory<'a>> {
        let file = self.file.display();
        let Some(text) = &schema.program else {
            invalid!("the text of {file} is not in the schema; infer the schema again");
        };
        if schema.columns.item.is_none() {
            invalid!("a linear program needs data.item; set it to the column of variable names");
        }
        let model = LinearModel::parse(text)
            .map_err(|source| Error::Problem { place: file.to_string(), source })?;
        let model = Arc::new(model);
        let mut shared = LinearOptions::default();
        if let Some(limit) = self.time_limit {
            shared = shared.with_time_limit(seconds("time_limit", limit)?);
        }
        let sides: Vec<_> =
            self.rhs.values().map(|side| side.numbers(table)).collect::<Result<_>>()?;
        let mut known: HashMap<_, Arc<dyn Problem>> = HashMap::new();
        Ok(Box::new(move |group| {
            let sides: Vec<f64> = sides.iter().map(|side| side(group)).collect::<Result<_>>()?;
            let key =
                (group.items.clone(), sides.iter().map(|side| side.to_bits()).collect::<Vec<_>>());
            if let Some(problem) = known.get(&key) {
                return Ok(Arc::clone(problem).into());
            }
            let named = self.rhs.keys().zip(sides);
            let options = named.fold(shared.clone(), |all, (name, side)| all.with_rhs(name, side));
            let place = || format!("{}, in {file}", group.place(table));
            let problem = LinearProgram::new(model.clone(), &group.items, &options)
                .map_err(|source| Error::Problem { place: place(), source })?;
            let problem: Arc<dyn Problem> = Arc::new(problem);
            known.insert(key, problem.clone());
            Ok(problem.into())
        }))
    }
}
