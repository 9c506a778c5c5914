//! The budgets that guests draw on, each with its name in the database, and their caps.

use pinchbot_base::scope::Scope;
use pinchbot_common::{UserId, Venue};
use pinchbot_store::{Budget, Grants};

use crate::config::Settings;

pub fn of_all_rooms() -> (Budget, String) {
    (Budget::Rooms, "rooms".to_owned())
}

/// A group's budget, with its name. A server's channels share one. A direct chat and a call have none.
pub fn of_group(platform: &str, scope: &Scope, venue: &Venue) -> Option<(Budget, String)> {
    match venue.server() {
        Some(server) => Some((Budget::Group, format!("server {platform} {server}"))),
        None if matches!(venue, Venue::Direct | Venue::Anywhere) => None,
        None => Some((Budget::Group, format!("group {}", scope.first_session("").as_str()))),
    }
}

pub fn of_guest(platform: &str, person: &UserId) -> (Budget, String) {
    (Budget::Guest, format!("guest {platform} {person}"))
}

/// The cap that the owner has set for this very budget, or else the config's for its kind.
pub fn daily_tokens(settings: &Settings, grants: &Grants, budget: Budget, name: &str) -> Option<f64> {
    grants.daily_tokens(name).map(f64::from).or(settings.limits.daily_tokens().of(budget))
}
