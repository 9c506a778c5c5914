//! `/activation`: when the bot answers in a room.

use anyhow::Result;
use pinchbot_common::{Trusted, Venue};
use pinchbot_store::Decision;

use super::Command;
use crate::{
    app::Change,
    gate::{Gate, Incoming},
    outbox::advise_on_hearing,
};

/// When the bot answers in a room.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Activation {
    Mention,
    Listen,
    Always,
}

impl Activation {
    pub const ALL: [Self; 3] = [Self::Mention, Self::Listen, Self::Always];

    pub fn named(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|it| it.as_str().eq_ignore_ascii_case(word))
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Mention => "mention",
            Self::Listen => "listen",
            Self::Always => "always",
        }
    }

    /// The activation of the room in which the message was written.
    pub fn at(gate: &Gate<'_>, message: &Trusted) -> Self {
        if gate.answers_everything(message, &gate.rules(message)) {
            Self::Always
        } else if gate.listens(message) {
            Self::Listen
        } else {
            Self::Mention
        }
    }

    /// Sets the activation of the room in which the message was written.
    pub async fn set(self, gate: &Gate<'_>, change: &mut Change<'_>, message: &Trusted) -> Result<()> {
        let room = gate.activation_id(message);
        let decision = Decision::Activate { room, always: self == Self::Always, listens: self == Self::Listen };
        change.db.decide(&gate.account.name, &decision).await?;
        if self != Self::Mention {
            advise_on_hearing(change, gate.account, &message.address.chat);
        }
        Ok(())
    }
}

pub(super) async fn activate(
    gate: &Gate<'_>,
    change: &mut Change<'_>,
    message: &Incoming<'_>,
    value: &str,
) -> Result<String> {
    let trusted = &message.envelope.trusted;
    let language = message.language;
    let spec = Command::Activation.spec();
    if trusted.venue == Venue::Direct {
        return Ok(language.only_in_groups());
    }
    let Some(activation) = Activation::named(value) else {
        return Ok(language.setting_usage(
            spec.names[0],
            Activation::at(gate, trusted).as_str(),
            &spec.choices_in_code(),
        ));
    };
    activation.set(gate, change, trusted).await?;
    Ok(language.setting_is(spec.names[0], activation.as_str()))
}
