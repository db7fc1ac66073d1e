//! Energy-aware machine scheduling, as a linear program over the slots' energy.

use std::io::{self, BufWriter, Read, Write};
use std::ops::Range;
use std::path::Path;
use std::str::{FromStr, SplitWhitespace};

use super::{Error, archive};

/// What a slot's number follows in the name of its energy variable.
pub(super) const ENERGY: &str = "energy_";
const MINUTES_PER_DAY: usize = 24 * 60;

/// Tasks to run on machines within one day (Simonis et al., CSPLib problem 059).
///
/// Each task runs once, unbroken, on one machine, within its time window and the machine's
/// capacities. As in the literature, machines cost nothing to start, stop or leave idle.
#[derive(Debug, Clone)]
pub struct Scheduling {
    minutes_per_slot: usize,
    /// Each machine's capacity for each resource.
    machines: Vec<Vec<f64>>,
    tasks: Vec<Task>,
}

#[derive(Debug, Clone)]
struct Task {
    duration: usize,
    /// The slots in which it may start.
    starts: Range<usize>,
    power: f64,
    uses: Vec<f64>,
}

impl Task {
    /// The starts that have it running in `slot`.
    fn starts_covering(&self, slot: usize) -> Range<usize> {
        self.starts.start.max((slot + 1).saturating_sub(self.duration))
            ..self.starts.end.min(slot + 1)
    }
}

impl Scheduling {
    /// Reads the first day of the numbered `load` from `ICON_data.zip`.
    pub fn read(archive: &Path, load: u32) -> Result<Self, Error> {
        archive::parse_member(archive, &format!("load{load}/day01.txt"), parse)
    }

    /// Writes an LP file. Its items are `energy_0`, `energy_1`, …: each slot's power × hours.
    ///
    /// The binary `run_TASK_MACHINE_SLOT` starts a task. This time-indexed form needs no big-M
    /// rows, and a capacity gets a row only in the slots where it can be exceeded.
    pub fn write_lp(&self, out: impl Write) -> io::Result<()> {
        let mut out = BufWriter::new(out);
        let slots = 0..MINUTES_PER_DAY / self.minutes_per_slot;
        let (tasks, machines) = (0..self.tasks.len(), 0..self.machines.len());
        writeln!(out, "\\ Machine scheduling; data by Simonis et al., CSPLib problem 059")?;
        writeln!(out, "Minimize\n cost:")?;
        slots.clone().try_for_each(|slot| writeln!(out, "  + {ENERGY}{slot}"))?;

        writeln!(out, "Subject To")?;
        for task in tasks.clone() {
            writeln!(out, " once_{task}:")?;
            for name in self.runs(task, machines.clone(), self.tasks[task].starts.clone()) {
                writeln!(out, "  + {name}")?;
            }
            writeln!(out, "  = 1")?;
        }
        let hours = self.minutes_per_slot as f64 / 60.0;
        for slot in slots.clone() {
            writeln!(out, " meter_{slot}: - {ENERGY}{slot}")?;
            let terms = self.running(machines.clone(), slot, |task| task.power * hours);
            writeln!(out, "{}  = 0", terms.0)?;
        }
        for (machine, capacities) in self.machines.iter().enumerate() {
            for (resource, &capacity) in capacities.iter().enumerate() {
                for slot in slots.clone() {
                    let (terms, most) =
                        self.running(machine..machine + 1, slot, |task| task.uses[resource]);
                    if most > capacity {
                        writeln!(out, " capacity_{machine}_{resource}_{slot}:")?;
                        writeln!(out, "{terms}  <= {capacity}")?;
                    }
                }
            }
        }

        writeln!(out, "Binaries")?;
        for task in tasks {
            for name in self.runs(task, machines.clone(), self.tasks[task].starts.clone()) {
                writeln!(out, " {name}")?;
            }
        }
        writeln!(out, "End")?;
        out.flush()
    }

    /// The variables that begin `task` at one of `starts`, on those `machines` that can hold it.
    fn runs(&self, task: usize, machines: Range<usize>, starts: Range<usize>) -> Vec<String> {
        let holds = |&machine: &usize| fits(&self.tasks[task].uses, &self.machines[machine]);
        let on = |machine| starts.clone().map(move |start| format!("run_{task}_{machine}_{start}"));
        machines.filter(holds).flat_map(on).collect()
    }

    /// The terms that sum `amount` over the tasks running in `slot`, and a bound on that sum.
    fn running(
        &self,
        machines: Range<usize>,
        slot: usize,
        amount: impl Fn(&Task) -> f64,
    ) -> (String, f64) {
        let (mut terms, mut most) = (String::new(), 0.0);
        for (number, task) in self.tasks.iter().enumerate() {
            let names = self.runs(number, machines.clone(), task.starts_covering(slot));
            terms.extend(names.iter().map(|name| format!("  + {} {name}\n", amount(task))));
            most += if names.is_empty() { 0.0 } else { amount(task) };
        }
        (terms, most)
    }
}

fn fits(uses: &[f64], capacities: &[f64]) -> bool {
    uses.iter().zip(capacities).all(|(used, capacity)| used <= capacity)
}

struct Words<'a>(SplitWhitespace<'a>);

impl Words<'_> {
    fn next<T: FromStr>(&mut self, what: &str) -> Result<T, String> {
        let word = self.0.next().ok_or_else(|| format!("it ends where {what} is due"))?;
        word.parse().map_err(|_| format!("`{word}` is not {what}"))
    }

    fn amounts(&mut self, count: usize, what: &str) -> Result<Vec<f64>, String> {
        (0..count).map(|_| self.next(what)).collect()
    }
}

fn parse(file: &mut dyn Read) -> Result<Scheduling, String> {
    let text = io::read_to_string(file).map_err(|error| error.to_string())?;
    let mut words = Words(text.split_whitespace());
    let minutes_per_slot: usize = words.next("the length of a slot")?;
    let slots = MINUTES_PER_DAY.checked_div(minutes_per_slot).ok_or("a slot has no length")?;
    let resources = words.next("the number of resources")?;
    let mut machines = Vec::new();
    for _ in 0..words.next::<usize>("the number of machines")? {
        words.amounts(4, "a machine's id or cost")?;
        machines.push(words.amounts(resources, "a capacity")?);
    }
    let mut tasks = Vec::new();
    for _ in 0..words.next::<usize>("the number of tasks")? {
        let id: usize = words.next("a task's id")?;
        let duration = words.next("a duration")?;
        let earliest = words.next("an earliest start")?;
        let end = slots.min(words.next("a latest end")?);
        let starts = earliest..(end + 1).saturating_sub(duration);
        let (power, uses) = (words.next("a power")?, words.amounts(resources, "a resource use")?);
        if starts.is_empty() || !machines.iter().any(|capacities| fits(&uses, capacities)) {
            return Err(format!("task {id} fits no time or no machine"));
        }
        tasks.push(Task { duration, starts, power, uses });
    }
    Ok(Scheduling { minutes_per_slot, machines, tasks })
}
