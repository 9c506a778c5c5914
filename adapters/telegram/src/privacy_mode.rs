//! Tells the owner when privacy mode keeps a group's messages from the bot.

use pinchbot_common::ChatId;
use teloxide::{
    payloads::{GetChatMember, GetMe},
    types::UserId,
};

use crate::{
    api::Api,
    ids,
    wire::{Me, Member},
};

pub(crate) fn advice(me: &Me) -> Option<String> {
    (!me.can_read_all_group_messages).then(|| {
        format!(
            "Telegram's privacy mode lets @{} hear only commands and replies in a group, not its name. Make it an \
             admin of the group, or send /setprivacy to @BotFather, choose Disable, then remove the bot from the \
             group and add it again.",
            me.username
        )
    })
}

/// Asks Telegram each time, since the owner may just have followed the advice. An admin gets every message anyway.
pub(crate) async fn advice_for(api: &Api, chat: &ChatId) -> Option<String> {
    let group = ids::chat(chat).ok().filter(|&chat| ids::is_group(chat))?;
    let me: Me = api.call(GetMe::new()).await.ok()?;
    let advice = advice(&me)?;
    let membership = api.call::<Member>(GetChatMember::new(group, UserId(me.id.unsigned_abs()))).await;
    (!membership.is_ok_and(|member| member.is_admin())).then_some(advice)
}
