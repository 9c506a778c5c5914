//! Spreads what looks cost over the day, so that a busy room does not use up their share by noon.
//!
//! At an even pace, looks would take [`SHARE_A_DAY`] of a budget in 24 hours. Each look is charged as the time that it
//! is worth at that pace. As looks get ahead of the clock they first become smaller, and then rarer.

use anyhow::Result;
use chrono::TimeDelta;
use pinchbot_store::{Budget, Db};

use super::{Turn, spending::budget_tokens};

const SHARE_A_DAY: f64 = 0.3;
/// Looks wait while they are further ahead than this. So in 24 hours they take at most about 45% of a budget.
pub(super) const MAX_LEAD: TimeDelta = TimeDelta::hours(12);
/// Beyond this lead a room counts as busy, and its looks begin with a small request.
pub(super) const BUSY_LEAD: TimeDelta = TimeDelta::hours(2);
const DAY: TimeDelta = TimeDelta::days(1);

/// For what a look has spent and not yet saved.
pub(super) async fn charge(turn: &Turn, db: &mut Db, budgets: &[(Budget, String)]) -> Result<()> {
    if turn.spending.is_saved() {
        return Ok(());
    }
    let limits = &turn.app.config.settings.limits;
    let spent = turn.spending.unsaved();
    for (budget, name) in budgets {
        let of_tokens = limits.daily_tokens().of(*budget).map_or(0.0, |max| budget_tokens(&spent) as f64 / max);
        let of_dollars = limits.daily_dollars.of(*budget).map_or(0.0, |max| spent.cost / max);
        let days = (of_tokens.max(of_dollars) / SHARE_A_DAY).min(1.0);
        db.add_to_lead_of_looks(name, TimeDelta::milliseconds((days * DAY.num_milliseconds() as f64) as i64)).await?;
    }
    Ok(())
}

/// How far looks are ahead of the even pace, in the budget where they are furthest.
pub(super) async fn lead(db: &Db, budgets: &[(Budget, String)]) -> Result<TimeDelta> {
    let mut lead = TimeDelta::zero();
    for (_, name) in budgets {
        lead = lead.max(db.lead_of_looks(name).await?);
    }
    Ok(lead)
}
