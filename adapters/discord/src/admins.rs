//! Asks who runs a channel, and moderates it. Discord is asked each time, because the gateway's news may be late.

use chrono::{TimeDelta, Utc};
use pinchbot_common::{Action, Clearance, Moderation, Rank, Role, RoleId, SendError, Trusted, Untrusted, UserId};
use serenity::all::{GuildId, Permissions};

use crate::{
    client::Discord,
    ids::{channel_of, parse_id},
    rest::{self, Failure},
    rights::Rights,
    setup::PIN_MESSAGES,
    switches,
    wire::{Hierarchy, Membership, Overwrite},
};

/// What decides the rights in a message's channel, with its sender's membership.
struct ChannelAccess {
    server: Hierarchy,
    overwrites: Vec<Overwrite>,
    /// `None` if they have left.
    sender: Option<Membership>,
}

impl ChannelAccess {
    fn rights<'a>(&'a self, member: &'a Membership) -> Rights<'a> {
        Rights { server: &self.server, member, overwrites: &self.overwrites }
    }
}

/// What someone lacks in order to moderate.
enum Lack {
    /// With its label.
    Permission(&'static str),
    HigherRole,
}

fn server_of(message: &Trusted) -> Result<GuildId, SendError> {
    let server = message.venue.server().ok_or_else(|| SendError::Refused("this chat is in no server".into()))?;
    parse_id(server.as_str())
}

/// `target` is the person whom it is done to.
fn lack_of(actor: &Rights<'_>, moderation: &Moderation, target: Option<&Rights<'_>>) -> Option<Lack> {
    let (held, needed, label) = match moderation {
        Moderation::Delete(_) => (actor.in_channel(), Permissions::MANAGE_MESSAGES, switches::DELETE),
        Moderation::Pin(_) | Moderation::Unpin(_) => (actor.in_channel(), PIN_MESSAGES, switches::PIN),
        Moderation::TimeOut { .. } => (actor.in_server(), Permissions::MODERATE_MEMBERS, "Timeout Members"),
        Moderation::Remove(_) => (actor.in_server(), Permissions::KICK_MEMBERS, "Kick Members"),
        Moderation::GiveRole { .. } => (actor.in_server(), Permissions::MANAGE_ROLES, "Manage Roles"),
    };
    if !held.contains(needed) {
        return Some(Lack::Permission(label));
    }
    let is_high_enough = match moderation {
        Moderation::Delete(_) | Moderation::Pin(_) | Moderation::Unpin(_) => true,
        Moderation::TimeOut { .. } => target.is_some_and(|it| actor.is_above(it) && !it.is_administrator()),
        Moderation::Remove(_) => target.is_some_and(|it| actor.is_above(it)),
        Moderation::GiveRole { role, .. } => {
            actor.server.roles.iter().any(|it| RoleId::new(it.id) == *role && !it.managed && actor.is_above_role(it))
        }
    };
    (!is_high_enough).then_some(Lack::HigherRole)
}

impl Discord {
    pub async fn rank(&self, message: &Trusted) -> Result<Rank, SendError> {
        if message.venue.server().is_none() {
            return Ok(Rank::Member);
        }
        let access = self.channel_access(message).await?;
        Ok(access.sender.as_ref().map_or(Rank::Member, |sender| access.rights(sender).rank()))
    }

    pub async fn role_named(&self, server: GuildId, name: &str) -> Result<Option<Role>, Failure> {
        let name = name.to_lowercase();
        let mut roles = self.rest.hierarchy(server).await?.roles;
        roles.retain(|it| it.id.get() != server.get() && (it.id.to_string() == name || it.name.to_lowercase() == name));
        let [role] = &roles[..] else { return Ok(None) };
        Ok(Some(Role { id: RoleId::new(role.id), name: Untrusted::new(&role.name) }))
    }

    pub async fn clear(&self, message: &Trusted, moderation: &Moderation) -> Result<Clearance, SendError> {
        let server = server_of(message)?;
        let target = async {
            match moderation.person() {
                Some(person) => self.membership(server, person).await,
                None => Ok(None),
            }
        };
        let (access, bot, target) =
            tokio::try_join!(self.channel_access(message), self.membership(server, &message.bot), target)?;
        let (Some(sender), Some(bot)) = (&access.sender, &bot) else { return Ok(Clearance::NoRight) };
        if moderation.person().is_some() && target.is_none() {
            return Ok(Clearance::Impossible("that person is not in the server".into()));
        }
        let target_rights = target.as_ref().map(|target| access.rights(target));
        let lack = |member| lack_of(&access.rights(member), moderation, target_rights.as_ref());
        if lack(sender).is_some() {
            return Ok(Clearance::NoRight);
        }
        Ok(match lack(bot) {
            Some(Lack::Permission(label)) => Clearance::Impossible(switches::advice(label)),
            Some(Lack::HigherRole) => Clearance::Impossible(switches::ROLE_ORDER_ADVICE.into()),
            None => Clearance::Granted(target.as_ref().map(name_of).unwrap_or_default()),
        })
    }

    pub async fn carry_out(&self, message: &Trusted, moderation: &Moderation) -> Result<(), SendError> {
        let server = server_of(message)?;
        let channel = channel_of(&message.address)?;
        let outcome = match moderation {
            Moderation::Delete(id) => self.perform(channel, parse_id(id.as_str())?, &Action::Delete).await,
            Moderation::Pin(id) => self.perform(channel, parse_id(id.as_str())?, &Action::Pin).await,
            Moderation::Unpin(id) => self.perform(channel, parse_id(id.as_str())?, &Action::Unpin).await,
            Moderation::TimeOut { person, minutes } => {
                let until = Utc::now() + TimeDelta::minutes((*minutes).into());
                self.rest.time_out(server, parse_id(person.as_str())?, until).await
            }
            Moderation::Remove(person) => self.rest.kick(server, parse_id(person.as_str())?).await,
            Moderation::GiveRole { person, role } => {
                self.rest.give_role(server, parse_id(person.as_str())?, parse_id(role.as_str())?).await
            }
        };
        Ok(outcome?)
    }

    async fn channel_access(&self, message: &Trusted) -> Result<ChannelAccess, SendError> {
        let id = server_of(message)?;
        // For a thread this is its channel, whose overwrites hold there too.
        let channel = parse_id(message.address.chat.as_str())?;
        let (server, channel, sender) = tokio::join!(
            self.rest.hierarchy(id),
            self.rest.channel_access(channel),
            self.membership(id, &message.sender.id)
        );
        Ok(ChannelAccess { server: server?, overwrites: channel?.permission_overwrites, sender: sender? })
    }

    async fn membership(&self, server: GuildId, person: &UserId) -> Result<Option<Membership>, SendError> {
        match self.rest.membership(server, parse_id(person.as_str())?).await {
            Err(Failure::Refused { code: rest::UNKNOWN_MEMBER | rest::UNKNOWN_USER, .. }) => Ok(None),
            outcome => Ok(Some(outcome?)),
        }
    }
}

fn name_of(member: &Membership) -> Untrusted {
    Untrusted::new(member.nick.as_deref().unwrap_or(member.user.name_as(&member.user.member)))
}
