//! Whether a chat's own admins have a say, and what they have set there.

use pinchbot_common::{ChatId, Trusted, UserId, Venue};
use pinchbot_store::{RoomSettings, RuledPlace, Subject};

use super::Gate;

impl<'a> Gate<'a> {
    /// Whether the chat can have admins, and the owner has not switched their say off.
    pub fn lets_admins_act(&self, message: &Trusted) -> bool {
        matches!(message.venue, Venue::Group | Venue::Channel(_) | Venue::PrivateThread(_))
            && self.rules(message).find(|rule| rule.admins).unwrap_or(self.settings.commands.lets_admins_act())
    }

    pub fn room_settings(&self) -> Option<&'a RoomSettings> {
        self.grants.rooms(&self.account.name)
    }

    /// The texts of `/rules` that hold where the message was written, from the widest place to the narrowest.
    pub fn written_rules(&self, message: &Trusted) -> Vec<&'a str> {
        let Some(settings) = self.room_settings() else { return Vec::new() };
        let server = message.venue.server().cloned().map(RuledPlace::Server);
        let rooms = self.rooms_around(message).into_iter().map(RuledPlace::Room);
        server.into_iter().chain(rooms).filter_map(|place| settings.rules(&place)).collect()
    }

    /// Whether an admin has denied the person where the message was written. The owner's later `/allow` overrides that.
    pub fn is_denied_in_room(&self, message: &Trusted, person: &UserId) -> bool {
        let Some(settings) = self.room_settings() else { return false };
        let denial = self.rooms_around(message).iter().filter_map(|room| settings.denial(room, person)).max();
        denial.is_some_and(|denied| {
            let by_owner = self.grants.latest(&self.account.name, &Subject::Person(person.clone()));
            !by_owner.is_some_and(|(made, allows)| allows && made > denied)
        })
    }

    /// The message's room, after its channel if it is a private thread. What holds in a channel holds in its threads.
    fn rooms_around(&self, message: &Trusted) -> Vec<ChatId> {
        match message.venue {
            Venue::Direct | Venue::Anywhere => Vec::new(),
            Venue::PrivateThread(_) => vec![message.address.chat.clone(), self.room_id(message)],
            Venue::Group | Venue::Channel(_) => vec![self.room_id(message)],
        }
    }
}
