//! `cargo xtask reproduce`: every claim of the paper, measured.

mod filters;
mod landscapes;
mod plot;
mod sensitivity;
mod table_1;
mod theorem;

use std::path::PathBuf;

use clap::ValueEnum;

use crate::Outcome;
use crate::experiment::{Lab, Setup};

#[derive(clap::Args)]
pub struct Reproduce {
    /// The parts to run [default: all]
    parts: Vec<Exhibit>,
    /// Two seeds and a small fraction of the training: it shows that everything runs, no more
    #[arg(long)]
    quick: bool,
    /// Only Table 1's tasks whose name contains this, or one of several with commas between
    #[arg(long, value_name = "TEXT", default_value = "")]
    only: String,
    /// Where the results and the finished cells go; a second run continues from them
    /// [default: runs/reproduce, or runs/reproduce-quick]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Use this apoc binary, and build none
    #[arg(long, value_name = "FILE")]
    apoc: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Exhibit {
    /// Loss landscapes
    #[value(name = "figure-2")]
    Figure2,
    /// Filters
    #[value(name = "figure-3")]
    Figure3,
    /// Robustness to noise
    #[value(name = "theorem-1")]
    Theorem1,
    /// Six baselines and APOC on three problems
    #[value(name = "table-1")]
    Table1,
    /// Temperature, exploration and the dense ablation
    #[value(name = "figure-4")]
    Figure4,
}

/// How much each cell gets.
#[derive(Clone, Copy)]
struct Effort {
    quick: bool,
}

impl Effort {
    fn seeds(self) -> usize {
        if self.quick { 2 } else { 3 }
    }

    /// `setup` as its config has it, or cut down to `quick_epochs` and one small round.
    fn scale(self, setup: Setup, quick_epochs: usize) -> Setup {
        let epochs = format!("train.epochs={quick_epochs}");
        let cuts = [&epochs, "train.fixed_rate=true", "search.rounds=1", "search.samples=4"];
        setup.with(if self.quick { &cuts } else { &[] })
    }

    fn energy(self, k: usize) -> Setup {
        self.scale(
            Setup::new(format!("Energy top-{k}"), "paper/energy").with(&[format!("problem.k={k}")]),
            2,
        )
    }
}

impl Reproduce {
    pub fn run(&self) -> Outcome {
        let default = if self.quick { "runs/reproduce-quick" } else { "runs/reproduce" };
        let lab = Lab::open(self.out.as_deref().unwrap_or(default.as_ref()), self.apoc.as_deref())?;
        let effort = Effort { quick: self.quick };
        for exhibit in Exhibit::value_variants()
            .iter()
            .filter(|exhibit| self.parts.is_empty() || self.parts.contains(exhibit))
        {
            match exhibit {
                Exhibit::Figure2 => landscapes::draw(&lab.folder.join("figure-2.svg"))?,
                Exhibit::Figure3 => filters::draw(&lab.folder.join("figure-3.svg"))?,
                Exhibit::Theorem1 => lab.publish(
                    "theorem-1.md",
                    &theorem::measure(if self.quick { 10 } else { 50 })?,
                )?,
                Exhibit::Table1 => {
                    lab.publish("table-1.md", &table_1::measure(&lab, effort, &self.only)?)?
                }
                Exhibit::Figure4 => {
                    lab.publish("figure-4.md", &sensitivity::measure(&lab, effort)?)?
                }
            }
        }
        eprintln!("The tables and figures are in {}", lab.folder.display());
        Ok(())
    }
}
