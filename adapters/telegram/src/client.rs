//! The adapter's state for one bot account.

use pinchbot_common::{BoxError, MissingPermissions, Settings, Webhook};

use crate::{
    api::Api,
    forums::Forums,
    pacing::{Pacing, Previews},
    reaction::Reactions,
    timing::Timing,
};

/// The state that all parts of the adapter share for one bot account.
pub(crate) struct Telegram {
    pub api: Api,
    pub timing: Timing,
    pub pacing: Pacing,
    pub forums: Forums,
    pub previews: Previews,
    pub reactions: Reactions,
    pub missing_permissions: MissingPermissions,
    pub webhook: Option<Webhook>,
    /// The owner has named a server that is not Telegram's own, and so may have other limits.
    pub is_self_hosted: bool,
    pub link_preview: bool,
    pub text_limit: Option<usize>,
}

impl Telegram {
    pub fn new(settings: &Settings, timing: Timing) -> Result<Self, BoxError> {
        Ok(Self {
            api: Api::new(settings, timing.request)?,
            timing,
            pacing: Pacing::new(),
            forums: Forums::default(),
            previews: Previews::new(&timing),
            reactions: Reactions::default(),
            missing_permissions: MissingPermissions::default(),
            webhook: settings.webhook.clone(),
            is_self_hosted: settings.api_root.as_ref().is_some_and(|root| root.domain() != Some("api.telegram.org")),
            link_preview: settings.link_preview,
            text_limit: settings.text_limit,
        })
    }
}
