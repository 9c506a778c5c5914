//! The adapter's state for one bot account.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use pinchbot_common::{Backoff, Body, BoxError, Button, MissingPermissions, Pace, Pacer, Settings};
use serenity::all::ChannelId;

use crate::{
    interactions::Interactions,
    menu::Menu,
    rest::{Payload, Rest},
    setup::CONTENT_ADVICE,
    votes::Votes,
};

/// The adapter's timeouts and intervals. Tests use shorter ones.
pub(crate) struct Timing {
    /// The timeout for a REST call, and for each step of opening a session.
    pub timeout: Duration,
    pub backoff: Backoff,
    /// A connection that lasts this long resets the backoff.
    pub stable_after: Duration,
    pub between_identifies: Duration,
    /// Discord allows five edits in five seconds in a channel.
    pub between_previews: Duration,
}

impl Timing {
    pub const REAL: Self = Self {
        timeout: Duration::from_secs(15),
        backoff: Backoff::new(Duration::from_millis(500), Duration::from_secs(60)),
        stable_after: Duration::from_secs(30),
        between_identifies: Duration::from_secs(5),
        between_previews: Duration::from_millis(1250),
    };
}

/// The state that all parts of the adapter share for one bot account.
pub(crate) struct Discord {
    pub settings: Settings,
    pub timing: Timing,
    pub rest: Arc<Rest>,
    pub interactions: Interactions,
    pub menu: Menu,
    pub votes: Votes,
    pub previews: Pacer<ChannelId>,
    /// The session lacks the message content intent.
    pub lacks_content: AtomicBool,
    /// The session lacks the members intent, and so is not told who joins.
    pub lacks_members: AtomicBool,
    pub missing_permissions: MissingPermissions,
}

impl Discord {
    pub fn new(settings: Settings, timing: Timing) -> Result<Self, BoxError> {
        let rest = Arc::new(Rest::new(&settings, timing.timeout)?);
        let previews = Pacer::new(Pace { interval: timing.between_previews, burst: 1 });
        let interactions = Interactions::default();
        let menu = Menu::default();
        Ok(Self {
            settings,
            timing,
            rest,
            interactions,
            menu,
            votes: Votes::new(),
            previews,
            lacks_content: AtomicBool::new(false),
            lacks_members: AtomicBool::new(false),
            missing_permissions: MissingPermissions::default(),
        })
    }

    pub fn compose<'a>(&self, body: &'a Body, buttons: &[Vec<Button>]) -> Payload<'a> {
        Payload::new(body, buttons, self.settings.link_preview)
    }

    /// Returns what the owner must do if the bot cannot read ordinary messages in servers.
    pub fn advice(&self) -> Option<String> {
        self.lacks_content.load(Ordering::Relaxed).then(|| CONTENT_ADVICE.to_owned())
    }
}
