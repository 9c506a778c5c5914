//! What the bot says to a chat's own admins: rules, welcomes, denials and moderation.

use pinchbot_common::{Untrusted, markdown::escape};

use super::names::tidy;

notices! {
    area = "admins";

    help_for_admins(commands: &str);
    only_for_admins();
    only_for_server_admins();
    only_for_the_owner();
    rank_unknown();
    text_too_long(length: usize, max: usize);
    no_rules();
    rules_are();
    rules_set();
    rules_cleared();
    server_rules_set();
    server_rules_cleared();
    no_welcome(placeholder: &str);
    welcome_is(text: &str);
    default_welcome(name: &str);
    names_and_more(names: &str, count: usize);
    room_access_usage();
    denied_here(who: &str, id: &str);
    allowed_here(who: &str);
    not_denied_here(who: &str);
    owner_cannot_be_denied();
    too_many_denied(max: usize);
    ask_delete(message: &str);
    ask_pin(message: &str);
    ask_unpin(message: &str);
    ask_time_out(person: &str, length: &str);
    ask_remove(person: &str);
    ask_give_role(person: &str, role: &str);
    who_confirms(minutes: i64);
    confirm_button();
    cancel_button();
    moderation_done();
    moderation_cancelled();
    moderation_expired();
    moderation_refused();
    moderation_failed(why: &str);
    moderation_unconfirmed(action: &str);
    why_admin_act(act: &str);
    permission_missing(account: &str, chat: &str, advice: &str);
}

/// A name that the bot repeats in a group. Platforms make links and mentions of plain text too, so the signs that those
/// need become look-alikes.
pub fn without_links(name: &Untrusted) -> Untrusted {
    Untrusted::new(name.as_typed().replace('@', "\u{ff20}").replace('.', "\u{2024}").replace('/', "\u{2215}"))
}

/// The same as Markdown, with no quotation marks and no id.
pub fn as_name(name: &Untrusted) -> String {
    escape(&tidy(without_links(name).as_typed()).unwrap_or_default())
}
