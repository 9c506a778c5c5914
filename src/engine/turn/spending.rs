//! What a turn has spent, and how much of that is still to be saved.

use anyhow::Result;
use chrono::NaiveDate;
use pinchbot_model::Meter;
use pinchbot_store::{Cause, Charge, Db, Payer, Spent};
use tracing::debug;

/// A token of a picture that is made costs about as much as this many of a chat's.
const PICTURE_TOKEN_WEIGHT: u64 = 10;

/// The cost of one turn.
#[derive(Default)]
pub(super) struct Spending {
    /// Every model call of the turn reports here.
    pub meter: Meter,
    /// Every attempt to make a picture reports here.
    pub picture_meter: Meter,
    /// Of all its model calls, saved or not.
    pub total: Spent,
    charges: Vec<Charge>,
    /// Tokens that count against the budgets on top of those in the charges.
    extra_tokens: u64,
}

impl Spending {
    /// Takes the bills of the model calls that have ended, with or without an answer. Returns how many were broken off.
    pub fn read_meter(&mut self, cause: Cause) -> usize {
        let mut broken_off = 0;
        for bill in self.meter.take() {
            debug!("{:?}", bill.usage);
            broken_off += usize::from(bill.was_interrupted);
            self.add(Charge::new(bill, cause));
        }
        broken_off
    }

    /// Takes the bills of the attempts to make a picture that have ended.
    pub fn read_picture_meter(&mut self, cause: Cause) {
        for bill in self.picture_meter.take() {
            let charge = Charge::new(bill, cause);
            self.extra_tokens += charge.spent.output * (PICTURE_TOKEN_WEIGHT - 1);
            self.add(charge);
        }
    }

    fn add(&mut self, charge: Charge) {
        self.total += charge.spent;
        self.charges.push(charge);
    }

    /// Speech endpoints report no tokens, so the budgets get an estimate. Without it a guest could run up any bill.
    pub fn add_speech(&mut self, tokens: u64) {
        self.extra_tokens += tokens;
    }

    pub fn unsaved(&self) -> Spent {
        let mut unsaved = Spent { input: self.extra_tokens, ..Spent::default() };
        self.charges.iter().for_each(|charge| unsaved += charge.spent);
        unsaved
    }

    pub fn is_saved(&self) -> bool {
        self.charges.is_empty() && self.extra_tokens == 0
    }

    /// Adds what is unsaved to a transaction. It stays unsaved until [`Self::note_saved`].
    pub async fn write(&self, db: &mut Db, day: NaiveDate, payer: &Payer<'_>) -> Result<()> {
        if self.is_saved() {
            return Ok(());
        }
        let total = self.unsaved();
        db.add_spending(day, payer, &self.charges, budget_tokens(&total), total.cost).await
    }

    pub fn note_saved(&mut self) {
        self.charges.clear();
        self.extra_tokens = 0;
    }
}

/// What is drawn from a budget. A cached token counts as a tenth, which is about what providers ask for one.
pub(super) fn budget_tokens(spent: &Spent) -> u64 {
    let cached = spent.cached.min(spent.input);
    spent.tokens() - cached + cached.div_ceil(10)
}
