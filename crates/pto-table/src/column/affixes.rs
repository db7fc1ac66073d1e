//! Tells amounts with letters or signs around them, such as 9.87M and <0.5, from names such as 12B.

use std::collections::HashSet;

use crate::cell::{magnitude, number};

/// More different cells than this with one affix are no categories.
const FEW_LEVELS: usize = 50;
/// The most bytes around an amount.
const LONGEST_AFFIX: usize = 12;

/// What a column's cells show, of those that are one number and something else.
#[derive(Default)]
pub(super) struct Affixed {
    count: usize,
    fractions: usize,
    magnitudes: usize,
    /// Some cell, such as 9.87M or $5M, can only be an amount.
    is_proven: bool,
    has_thousands: bool,
    /// Both stop growing at a size that settles the matter.
    affixes: HashSet<String>,
    cells: HashSet<String>,
}

impl Affixed {
    /// Counts `text`, if it is such a cell.
    pub fn add(&mut self, text: &str) {
        let is_affix = |letter: char| !letter.is_ascii_digit();
        let digits = text.trim_matches(is_affix);
        let (before, after) = text.split_once(digits).unwrap_or_default();
        // A name starts with a letter, as E11.9 does, or goes on after a point, as 7203.T does.
        if before.contains(char::is_alphabetic)
            || after.starts_with('.')
            || before.len() + after.len() > LONGEST_AFFIX
            || number::parse_either(digits).is_none()
        {
            return;
        }
        let has_fraction = digits.contains(['.', ',']);
        let (plain, power) = magnitude::split(text);
        if let Some(amount) = (power > 0).then(|| number::parse_either(&plain)).flatten() {
            self.magnitudes += 1;
            self.is_proven |= has_fraction || matches!(amount.unit, number::Unit::Currency(_));
            self.has_thousands |= power == 3;
        }
        self.count += 1;
        self.fractions += usize::from(has_fraction);
        if self.affixes.len() <= FEW_LEVELS {
            self.affixes.insert(format!("{} {after}", before.trim_start_matches(['-', '+'])));
        }
        if self.cells.len() <= 3 * FEW_LEVELS {
            self.cells.insert(text.into());
        }
    }

    /// How many of the cells are amounts: all or none. `unread` cells in all are no plain numbers.
    pub fn amounts(&self, unread: usize) -> usize {
        let (affixes, cells) = (self.affixes.len(), self.cells.len());
        let are_magnitudes = self.magnitudes == self.count;
        // In a list such as 1.1 Food and 1.2 Rent, each number has its own word.
        let are_measured = 4 * self.fractions >= self.count && cells > 3 * affixes;
        let are_amounts = self.is_proven && 2 * self.magnitudes > self.count
            || self.has_thousands && self.magnitudes == unread
            || are_measured
            || cells > FEW_LEVELS && (affixes == 1 || are_magnitudes);
        if are_amounts { self.count } else { 0 }
    }
}
