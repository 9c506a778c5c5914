//! Names the switch in Telegram's apps that lets the bot do what it was refused.

/// A switch in a group's settings, by its label.
#[derive(Clone, Copy)]
pub(crate) enum Switch {
    AdminRight(&'static str),
    MemberPermission(&'static str),
    Reactions,
}

pub(crate) const BAN: Switch = Switch::AdminRight("Ban Users");
pub(crate) const DELETE: Switch = Switch::AdminRight("Delete Messages");
pub(crate) const PIN: Switch = Switch::AdminRight("Pin Messages");

/// By a lower-case phrase of the refusal.
pub(crate) const BY_REFUSAL: [(&str, Switch); 11] = [
    ("rights to manage pinned", PIN),
    ("rights to restrict", BAN),
    ("rights to create a topic", Switch::AdminRight("Manage Topics")),
    ("rights to send text", Switch::MemberPermission("Send Messages")),
    ("rights to send polls", Switch::MemberPermission("Send Media > Polls")),
    ("rights to send photos", Switch::MemberPermission("Send Media > Photos")),
    ("rights to send videos", Switch::MemberPermission("Send Media > Videos")),
    ("rights to send documents", Switch::MemberPermission("Send Media > Files")),
    ("rights to send music", Switch::MemberPermission("Send Media > Music")),
    ("rights to send voice", Switch::MemberPermission("Send Media > Voice Messages")),
    // The bot sends only emoji from Telegram's list, so it is the group that allows fewer.
    ("reaction_invalid", Switch::Reactions),
];

impl Switch {
    pub fn advice(self) -> String {
        match self {
            Self::AdminRight(name) => {
                format!("the bot lacks a permission; make it an admin with the right {name}, in the group's settings")
            }
            Self::MemberPermission(name) => format!(
                "the bot lacks a permission; make it an admin, or turn on Permissions > {name} in the group's settings"
            ),
            Self::Reactions => {
                "the group refuses the bot's emoji; allow it under Reactions in the group's settings".into()
            }
        }
    }
}
