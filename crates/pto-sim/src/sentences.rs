//! The evidence in words, for the command and the report alike. Users' names stand in backticks.

use pto_solvers::Sense;

use crate::verdict::FEWEST_SAMPLES;
use crate::{Evidence, MethodKind, Outcome, Verdict};

/// Spells a number.
type Spell = fn(f64) -> String;

impl Outcome {
    /// `the best simple rule`
    pub fn title(&self) -> String {
        match self.kind {
            MethodKind::Model => "this model".into(),
            MethodKind::L2 => "an ordinary forecast (l2)".into(),
            MethodKind::Rule => "the best simple rule".into(),
            MethodKind::Forecast => format!("your forecast `{}`", self.name),
            MethodKind::Decisions => format!("your decisions `{}`", self.name),
            MethodKind::Policy => self.name.clone(),
        }
    }
}

impl crate::Usage {
    /// Each figure that it has, with its title.
    pub fn in_words(&self, number: Spell) -> Vec<(&'static str, String)> {
        let figures = [
            ("demand met", self.demand_met.map(|share| format!("{:.1}%", 100.0 * share))),
            ("mean waste or stock", self.left.map(number)),
            ("cycles", self.cycles.map(number)),
        ];
        figures.into_iter().filter_map(|(title, figure)| Some((title, figure?))).collect()
    }
}

impl Evidence {
    /// `earned`, `cost` or, for regrets, `lost`.
    pub fn verb(&self) -> &'static str {
        match self.sense {
            _ if self.is_regret => "lost",
            Sense::Min => "cost",
            Sense::Max => "earned",
        }
    }

    /// The conclusion in three parts, of which the second is the finding. `who` is such as
    /// `this model`, and `over` such as `450 test decisions`.
    pub fn conclusion(&self, who: &str, over: &str, number: Spell) -> [String; 3] {
        let over = self.rows.map_or(over.into(), |rows| format!("a list of {rows} rows"));
        let each = if self.rows.is_some() { "" } else { " per decision" };
        let Some(baseline) = self.baseline() else {
            let objective = self.methods.first().map_or(0.0, |model| model.objective);
            return [
                format!("On {over}, {who} "),
                format!("{} {} per decision", self.verb(), number(objective)),
                format!(
                    ", where the best possible was {}. There is no baseline to measure a gain against.",
                    number(self.hindsight)
                ),
            ];
        };
        let (title, mean, [low, high]) =
            (baseline.title(), baseline.saving.mean, baseline.saving.interval);
        let interval = |low, high| format!("a 95% interval of {} to {}", number(low), number(high));
        let reason = match baseline.verdict {
            Some(Verdict::Gain) => {
                let (finding, joint) = match self.sense {
                    Sense::Min => (format!("saved {}{each}", number(mean)), "against"),
                    Sense::Max => (format!("earned {} more{each}", number(mean)), "than"),
                };
                let total = number(mean * self.decisions as f64);
                let total = if self.rows.is_some() {
                    String::new()
                } else {
                    format!(" That is {total} in all.")
                };
                let rest = format!(" {joint} {title}, with {}.{total}", interval(low, high));
                return [format!("On {over}, {who} "), finding, rest];
            }
            Some(Verdict::Loss) => format!(
                "on {over}, {who} did {} worse{each} than {title}, with {}",
                number(-mean),
                interval(-high, -low)
            ),
            Some(Verdict::TooFew) => format!(
                "{over} cannot tell {who} from {title}. That takes at least {FEWEST_SAMPLES} days or other occasions, and {} decisions in which the two differ",
                FEWEST_SAMPLES / 2
            ),
            Some(Verdict::Learned) => {
                format!("{who} is ahead of {title}, but it learned from some of these decisions")
            }
            Some(Verdict::PoorBaseline) => {
                format!("{title} {}, so beating it says little", self.fault(baseline))
            }
            _ => format!(
                "on {over}, {who} was not clearly better than {title}; the saving{each} was {}, with {}",
                number(mean),
                interval(low, high)
            ),
        };
        [String::new(), "No gain was shown".into(), format!(": {reason}.")]
    }

    /// What follows the conclusion: a sentence for each other baseline, and which rule was used.
    pub fn remarks(&self, number: Spell) -> Vec<String> {
        let others =
            self.methods.iter().filter(|method| Some(&method.name) != self.against.as_ref());
        let remark = |method: &Outcome| {
            let (title, size) = (method.title(), number(method.saving.mean.abs()));
            Some(match method.verdict? {
                Verdict::Gain => {
                    format!("It was clearly ahead of {title}, by {size} per decision.")
                }
                Verdict::Loss => format!("It was clearly behind {title}, by {size} per decision."),
                Verdict::Unclear => format!("It was not significantly different from {title}."),
                Verdict::PoorBaseline => {
                    format!("Its lead over {title} does not count, as that {}.", self.fault(method))
                }
                Verdict::TooFew | Verdict::Learned => return None,
            })
        };
        let rule = self.methods.iter().filter_map(|method| method.about.as_ref());
        let rule =
            rule.map(|rule| format!("The rule, chosen on earlier data, forecasts by {rule}."));
        others.filter_map(remark).chain(rule).collect()
    }

    /// Where the model fell furthest behind its baseline.
    pub fn setback(&self, number: Spell) -> Option<String> {
        let title = self.baseline()?.title();
        Some(match &self.worst_stretch {
            None => format!("The model never fell behind {title}."),
            Some(worst) => {
                let when = match worst.decisions {
                    1 => format!("one decision, `{}`", worst.first),
                    count => {
                        format!("{count} decisions, from `{}` to `{}`", worst.first, worst.last)
                    }
                };
                format!(
                    "The worst stretch was {when}, where the model lost {} against {title}.",
                    number(worst.loss)
                )
            }
        })
    }

    fn fault(&self, baseline: &Outcome) -> &'static str {
        match self
            .chance
            .is_some_and(|chance| self.sense.sign() * (baseline.objective - chance) > 0.0)
        {
            true => "did worse than deciding at random",
            false => "hardly trained",
        }
    }
}
