//! One bot on one platform.

use std::sync::Arc;

use pinchbot_common::{Connector, Platform, UserId};

use crate::{config::Channel, store::Grants};

pub struct Account {
    /// Its name in the database.
    pub name: String,
    pub connector: Connector,
    pub platform: Arc<dyn Platform>,
    pub channel: Channel,
    /// As the config lists them.
    pub listed_owners: Vec<UserId>,
    /// Makes its sender the owner, for as long as there is none.
    pub claim_code: String,
    /// This process answers and sends for it. Any process may queue messages for it.
    pub is_served: bool,
}

impl Account {
    /// The config's word overrides a claim, so a wrong claim can be put right.
    pub fn owners<'a>(&'a self, grants: &'a Grants) -> &'a [UserId] {
        match grants.owner(&self.name) {
            Some(claimed) if self.listed_owners.is_empty() => std::slice::from_ref(claimed),
            _ => &self.listed_owners,
        }
    }
}
