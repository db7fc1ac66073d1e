//! What a back-test has decided so far, and the files that list it.

use std::io::{self, Write};

use datasets::{Fold, Instance, Rule, Rules, Scenario, Unavailable};
use pto_train::{Forecaster, Model};

use crate::decisions::write_rows;
use crate::evidence::ledger::{Column, Ledger};
use crate::evidence::play::Player;
use crate::explain::explain;
use crate::explain::importance::Shuffles;
use crate::folder::{self, Files};
use crate::prepare::Prepared;
use crate::record::{HeldOut, L2};
use crate::spreadsheet::io_error;
use crate::{Cells, Decided, Error, MethodKind, Result, Span};

/// What decides one window.
#[derive(Clone, Copy)]
pub(super) struct Deciders<'a> {
    pub(super) model: &'a Model,
    /// With whether it hardly trained.
    pub(super) l2: Option<(&'a Model, bool)>,
    pub(super) rule: Option<(&'a Rules<'a>, Rule)>,
    /// Set if the decisions are to be explained.
    pub(super) explainer: Option<Option<&'a Forecaster>>,
    /// Its share of the work on the columns' importance.
    pub(super) importance_share: f64,
}

pub(super) struct Tally {
    pub(super) ledger: Ledger,
    rows: Vec<Decided>,
    /// The target of each of those that is available.
    pub(super) actual: Vec<f64>,
    /// How many of these were filled.
    pub(super) filled: usize,
    pub(super) span: Span,
    pub(super) shuffles: Shuffles,
    pub(super) warnings: Vec<String>,
}

impl Tally {
    /// Decides the test part of `data`.
    pub(super) fn new(
        player: Player,
        data: &Prepared,
        deciders: &Deciders,
        unavailable: Vec<Unavailable>,
        seed: u64,
    ) -> Result<Self> {
        let (Deciders { model, l2, rule, explainer, .. }, due) = (*deciders, &data.splits.test);
        let instances: Vec<&Instance> = due.iter().map(|own| &*own.instance).collect();
        let predicted = model.predict(instances.iter().copied())?;
        let played = player.play(due, &predicted)?;
        let shuffles =
            Shuffles::new(player, model, (due, &played.regret), deciders.importance_share, seed)?;

        let explained =
            explainer.map(|forecaster| explain((model, forecaster), &data.schema, &instances));
        let mut explanations = explained.transpose()?.into_iter().flatten().flatten();
        let (mut rows, mut amounts) = (Vec::new(), played.amounts.iter());
        let mut unavailable = unavailable.into_iter().peekable();
        for (instance, predicted) in instances.iter().zip(predicted) {
            for ((item, prediction), &decision) in
                instance.items().iter().zip(predicted).zip(&mut amounts)
            {
                let (prediction, explanation) = (Some(prediction), explanations.next());
                rows.push(Decided {
                    prediction,
                    explanation,
                    ..Decided::new(instance.id(), item, decision)
                });
            }
            while let Some(own) = unavailable.next_if(|own| own.instance == instance.id()) {
                rows.push(Decided::new(&own.instance, &own.item, 0.0));
            }
        }

        let mut ledger = Ledger::new(&HeldOut::new(data, Fold::Test), played);
        if let Some((l2, hardly_trained)) = l2 {
            let played = player.play(due, &l2.predict(instances.iter().copied())?)?;
            ledger
                .columns
                .push(Column { hardly_trained, ..Column::new(L2, MethodKind::L2, played) });
        }
        ledger.add_baselines(player, due, rule, model)?;
        ledger.chance = Some(player.chance(due, seed)?);
        let values = |own: &Scenario| own.truth.sense().costs(own.truth.costs());
        Ok(Self {
            ledger,
            rows,
            actual: due.iter().flat_map(values).collect(),
            filled: due.iter().map(|own| own.filled).sum(),
            span: Span::of(due).ok_or_else(|| {
                Error::Input(
                    "a window has no instance that can be decided; raise backtest.every".into(),
                )
            })?,
            shuffles,
            warnings: Vec::new(),
        })
    }

    pub(super) fn append(&mut self, mut later: Self) {
        self.ledger.append(later.ledger);
        self.rows.append(&mut later.rows);
        self.actual.append(&mut later.actual);
        self.filled += later.filled;
        (self.span.instances, self.span.last) =
            (self.span.instances + later.span.instances, later.span.last);
        self.shuffles.append(later.shuffles);
        self.warnings.append(&mut later.warnings);
    }

    fn available(&self) -> impl Iterator<Item = (&Decided, &f64)> {
        self.rows.iter().filter(|row| row.prediction.is_some()).zip(&self.actual)
    }

    /// The share of the targets that lay in their interval, if any has one.
    pub(super) fn coverage(&self) -> Option<f64> {
        let holds = |(row, actual): (&Decided, &f64)| {
            let own = row.explanation.as_ref()?;
            Some(f64::from(u8::from((own.low?..=own.high?).contains(actual))))
        };
        let held: Vec<f64> = self.available().filter_map(holds).collect();
        (!held.is_empty()).then(|| held.iter().sum::<f64>() / held.len() as f64)
    }

    pub(super) fn add_files(&self, files: &mut Files, is_explained: bool) -> Result<()> {
        files.add_with(folder::DECISIONS, |out| {
            write_rows(out, &self.rows, is_explained, Cells::Guarded)
        })?;
        files.add_with(folder::BASELINES, |out| self.write_baselines(out))?;
        files.add_with(folder::OBJECTIVES, |out| self.ledger.write_csv(out))
    }

    /// `instance,item,actual`, then each method's decision.
    fn write_baselines(&self, out: impl Write) -> io::Result<()> {
        let (mut csv, columns) = (csv::Writer::from_writer(out), &self.ledger.columns);
        let names =
            ["instance", "item", "actual"].into_iter().chain(columns.iter().map(|own| &*own.name));
        csv.serialize(names.map(|name| Cells::Guarded.text(name)).collect::<Vec<_>>())
            .map_err(io_error)?;
        for (at, (row, actual)) in self.available().enumerate() {
            let amounts: Vec<_> =
                columns.iter().map(|own| own.played.amounts[at].to_string()).collect();
            let ids = [&row.instance, &row.item].map(|id| Cells::Guarded.text(id));
            csv.serialize((ids, actual, amounts)).map_err(io_error)?;
        }
        csv.flush()
    }
}
