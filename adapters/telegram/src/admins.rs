//! Asks who runs a group, and moderates it.
//!
//! The list of admins is read, since `getChatMember` is only sure to work for a bot that is an admin itself.

use chrono::{TimeDelta, Utc};
use pinchbot_common::{Action, Clearance, Moderation, Rank, Trusted, Untrusted, UserId};
use serde::Deserialize;
use teloxide::{
    payloads::{BanChatMember, GetChatAdministrators, GetChatMember, RestrictChatMember, UnbanChatMember},
    types::{self, ChatId, ChatPermissions},
};

use crate::{
    act::act,
    api::Api,
    client::Telegram,
    failure::Failure,
    ids, switches,
    wire::{Maybe, Member, User},
};

const NO_ROLES: &str = "Telegram has no roles";

#[derive(Deserialize)]
struct Admin {
    user: User,
    status: String,
    is_anonymous: Maybe<bool>,
    can_change_info: Maybe<bool>,
    can_delete_messages: Maybe<bool>,
    can_pin_messages: Maybe<bool>,
    can_restrict_members: Maybe<bool>,
}

impl Admin {
    fn has(&self, right: &Maybe<bool>) -> bool {
        self.status == "creator" || right.is_true()
    }

    /// Groups also make someone an admin with no such right, just to give them a title.
    fn runs_the_group(&self) -> bool {
        [&self.can_change_info, &self.can_delete_messages, &self.can_restrict_members].iter().any(|it| self.has(it))
    }

    fn may(&self, moderation: &Moderation) -> bool {
        match moderation {
            Moderation::Delete(_) => self.has(&self.can_delete_messages),
            Moderation::Pin(_) | Moderation::Unpin(_) => self.has(&self.can_pin_messages),
            Moderation::TimeOut { .. } | Moderation::Remove(_) => self.has(&self.can_restrict_members),
            Moderation::GiveRole { .. } => false,
        }
    }
}

#[derive(Deserialize)]
struct NamedMember {
    user: User,
    #[serde(flatten)]
    member: Member,
}

async fn admins(api: &Api, chat: ChatId) -> Result<Vec<Admin>, Failure> {
    api.call_leniently(GetChatAdministrators::new(chat)).await
}

fn find<'a>(admins: &'a [Admin], person: &UserId) -> Option<&'a Admin> {
    admins.iter().find(|admin| UserId::new(admin.user.id) == *person)
}

fn user_id(person: &UserId) -> Result<types::UserId, Failure> {
    person.as_str().parse().map(types::UserId).map_err(|_| Failure::Refused("that is not a person's id".into()))
}

pub(crate) async fn rank_of_sender(api: &Api, message: &Trusted) -> Result<Rank, Failure> {
    let admins = admins(api, ids::chat(&message.address.chat)?).await?;
    // Only an anonymous admin can speak as the group itself. It may be any of them, so each must have the right.
    let runs_the_group = if message.sender.id.as_str() == message.address.chat.as_str() {
        admins.iter().filter(|admin| admin.is_anonymous.is_true()).all(Admin::runs_the_group)
    } else {
        find(&admins, &message.sender.id).is_some_and(Admin::runs_the_group)
    };
    Ok(if runs_the_group { Rank::RoomAdmin } else { Rank::Member })
}

pub(crate) async fn clearance(api: &Api, message: &Trusted, moderation: &Moderation) -> Result<Clearance, Failure> {
    let impossible = |why: &str| Ok(Clearance::Impossible(why.into()));
    let chat = ids::chat(&message.address.chat)?;
    let switch = match moderation {
        Moderation::Delete(_) => switches::DELETE,
        Moderation::Pin(_) | Moderation::Unpin(_) => switches::PIN,
        Moderation::TimeOut { .. } | Moderation::Remove(_) => switches::BAN,
        Moderation::GiveRole { .. } => return impossible(NO_ROLES),
    };
    let admins = admins(api, chat).await?;
    let may = |person| find(&admins, person).is_some_and(|admin| admin.may(moderation));
    if !may(&message.sender.id) {
        return Ok(Clearance::NoRight);
    }
    if !may(&message.bot) {
        return impossible(&switch.advice());
    }
    if matches!(moderation, Moderation::TimeOut { .. }) && !ids::is_supergroup(chat) {
        return impossible("Telegram has time-outs only in supergroups");
    }
    let Some(person) = moderation.person() else { return Ok(Clearance::Granted(Untrusted::default())) };
    let NamedMember { user, member } = api.call_leniently(GetChatMember::new(chat, user_id(person)?)).await?;
    if member.is_admin() {
        return impossible("that person is an admin");
    }
    // Either call would lift a ban.
    if !member.is_present() {
        return impossible("that person is not in the group");
    }
    Ok(Clearance::Granted(Untrusted::new(user.into_name())))
}

pub(crate) async fn moderate(telegram: &Telegram, chat: ChatId, moderation: &Moderation) -> Result<(), Failure> {
    let api = &telegram.api;
    match moderation {
        Moderation::Delete(message) => act(telegram, chat, ids::message(message)?, &Action::Delete).await,
        Moderation::Pin(message) => act(telegram, chat, ids::message(message)?, &Action::Pin).await,
        Moderation::Unpin(message) => act(telegram, chat, ids::message(message)?, &Action::Unpin).await,
        Moderation::TimeOut { person, minutes } => {
            let until_date = Some(Utc::now() + TimeDelta::minutes((*minutes).into()));
            let for_ever = RestrictChatMember::new(chat, user_id(person)?, ChatPermissions::empty());
            api.call_ignoring_result(RestrictChatMember { until_date, ..for_ever }).await
        }
        // In a supergroup a ban would keep the person out, and this call removes a member without one.
        Moderation::Remove(person) if ids::is_supergroup(chat) => {
            api.call_ignoring_result(UnbanChatMember::new(chat, user_id(person)?)).await
        }
        Moderation::Remove(person) => api.call_ignoring_result(BanChatMember::new(chat, user_id(person)?)).await,
        Moderation::GiveRole { .. } => Err(Failure::Refused(NO_ROLES.into())),
    }
}
