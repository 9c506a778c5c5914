//! The ids and the token through which an interaction is answered.

use std::str::FromStr;

use pinchbot_common::SendError;
use serenity::all::{ApplicationId, InteractionId};

use crate::wire::Interaction;

/// What is needed to answer an interaction. It holds a token, and so has no `Debug`.
#[derive(Clone)]
pub(crate) struct InteractionHandle {
    pub application: ApplicationId,
    pub id: InteractionId,
    pub token: String,
}

impl InteractionHandle {
    pub fn of(interaction: &Interaction) -> Self {
        Self { application: interaction.application_id, id: interaction.id, token: interaction.token.clone() }
    }

    pub fn encode(&self) -> String {
        format!("{} {} {}", self.application, self.id, self.token)
    }
}

impl FromStr for InteractionHandle {
    type Err = SendError;

    fn from_str(text: &str) -> Result<Self, SendError> {
        let mut words = text.splitn(3, ' ');
        let mut read = || {
            Some(Self {
                application: words.next()?.parse().ok()?,
                id: words.next()?.parse().ok()?,
                token: words.next()?.into(),
            })
        };
        read().ok_or_else(|| SendError::Refused("this is not a Discord interaction".into()))
    }
}
