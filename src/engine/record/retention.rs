//! How long the rooms' records are kept, and how much of them. The owner's has no limit.

use anyhow::Result;
use chrono::{TimeDelta, Utc};

use crate::app::App;

/// Deletes what is too old, and what is over a limit.
pub async fn prune(app: &App) -> Result<()> {
    let limits = &app.config.settings.limits;
    let before = Utc::now() - TimeDelta::days(limits.record_days().into());
    let mut rooms = app.store.read().record_sizes().await?;
    rooms.retain(|it| !it.chat.is_private());
    // What has expired goes first, so that it pushes out nothing that has not.
    let expired: Vec<_> = rooms.iter().filter(|room| room.oldest < before).collect();
    for room in &expired {
        app.store.trim_record(&room.chat, before, limits.recorded_messages.into()).await?;
    }
    if !expired.is_empty() {
        rooms = app.store.read().record_sizes().await?;
        rooms.retain(|it| !it.chat.is_private());
    }

    let sizes = rooms.iter().map(|room| room.messages).collect();
    let keep = fair_share(sizes, limits.recorded_total_messages.into()).min(limits.recorded_messages.into());
    for room in rooms.iter().filter(|room| room.messages > keep) {
        app.store.trim_record(&room.chat, before, keep).await?;
    }
    Ok(())
}

/// The most that any one room may keep, for all to stay within the total. So only the largest lose anything.
fn fair_share(mut sizes: Vec<i64>, total: i64) -> i64 {
    sizes.sort_unstable();
    let mut left = total;
    for (size, rooms_left) in sizes.iter().zip((1..=sizes.len() as i64).rev()) {
        if *size > left / rooms_left {
            return left / rooms_left;
        }
        left -= size;
    }
    total
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_largest_rooms_are_cut_and_no_further_than_is_needed() {
        assert_eq!(fair_share(vec![1000, 10, 20], 100), 70);
        assert_eq!(fair_share(vec![1000, 10, 50], 100), 45);
        assert!(fair_share(vec![70, 10, 20], 100) >= 70);
    }
}
