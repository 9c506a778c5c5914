use pinchbot_base::scope::Scope;
use pinchbot_common::{ChatId, Envelope, MessageId, ReplyTo, RoleId, SenderKind, ServerId, ThreadId, UserId, Venue};
use pinchbot_store::{Decision, Subject};

use super::{verdict::Verdict, *};
use crate::testing::*;

/// In channel 50 of server 5.
fn channel(sender: &str) -> Envelope {
    changed(group(sender), |it| (it.venue, it.address) = (Venue::Channel(ServerId::new(5)), ChatId::new(50).into()))
}

fn in_thread(envelope: Envelope) -> Envelope {
    changed(envelope, |it| it.address.thread = Some(ThreadId::new(12)))
}

/// The verdict in a word, under these channel settings and decisions.
fn judge(channel: &str, decisions: &[Decision], envelope: &Envelope) -> &'static str {
    let platform = if envelope.trusted.venue.server().is_some() { "discord" } else { "telegram" };
    let world = World::new(&format!("channels: {{ {platform}: {{ {channel} }} }}"), decisions);
    let judged = world.gate(envelope, |gate| verdict::judge(&gate, envelope));
    match judged.verdict {
        Verdict::Turn(..) if judged.message.scope == Scope::Private => "private",
        Verdict::Turn(..) => "shared",
        Verdict::Command(..) => "command",
        Verdict::BecomesOwner => "claim",
        Verdict::Stranger => "pairing",
        Verdict::UnknownRoom => "ask",
        Verdict::Chatter => "chatter",
        Verdict::Refused(_) | Verdict::Declined(_) => "refused",
    }
}

#[test]
fn the_config_admits_whom_it_names_and_no_one_else() {
    let with_role = changed(channel(GUEST), |it| it.sender.roles = vec![RoleId::new(3)]);
    let anonymous = changed(direct(OWNER), |it| it.sender.kind = SenderKind::Anonymous);
    let cases = [
        ("", direct(OWNER), "private"),
        ("", anonymous, "refused"),
        ("", direct(GUEST), "pairing"),
        ("allowFrom: [7]", direct(GUEST), "shared"),
        ("allowFrom: ['@7', 'discord:7']", direct(GUEST), "pairing"),
        ("dmPolicy: 'allowlist'", direct(GUEST), "refused"),
        ("dmPolicy: 'open'", direct(GUEST), "refused"),
        ("dmPolicy: 'open', allowFrom: ['*']", direct(GUEST), "shared"),
        ("dmPolicy: 'disabled', allowFrom: ['*']", direct(GUEST), "refused"),
        ("dmPolicy: 'disabled'", direct(OWNER), "private"),
        ("", group(OWNER), "ask"),
        ("allowFrom: [1]", group(OWNER), "ask"),
        ("dmPolicy: 'open', allowFrom: ['*']", group(GUEST), "ask"),
        ("groups: { '*': {} }, allowFrom: [7]", group(GUEST), "shared"),
        ("groupAllowFrom: [7]", group(OWNER), "shared"),
        ("", group_message(1, GUEST, "hello"), "refused"),
        ("groupPolicy: 'open'", group(OWNER), "shared"),
        ("groupPolicy: 'open', groups: { '-200': {} }", group(GUEST), "ask"),
        ("groupPolicy: 'disabled', groups: { '-100': {} }", group(OWNER), "refused"),
        ("groups: { '-100': {} }", group(GUEST), "shared"),
        ("groups: { '*': {} }", group(GUEST), "ask"),
        ("groups: { '*': {} }", group(OWNER), "shared"),
        ("groups: { '-100': {} }, groupAllowFrom: []", group(GUEST), "refused"),
        ("groups: { '-100': {} }, allowFrom: [8]", group(GUEST), "refused"),
        ("groups: { '-100': {} }, allowFrom: [1]", group(GUEST), "refused"),
        ("groupAllowFrom: [7]", group(GUEST), "shared"),
        ("groupPolicy: 'open', groups: { '-100': { allowFrom: [8] } }", group(GUEST), "refused"),
        ("groups: { '*': { enabled: false }, '-100': {} }", group(GUEST), "shared"),
        ("groups: { '-100': { topics: { '12': { enabled: false } } } }", in_thread(group(GUEST)), "refused"),
        (
            "groups: { '-100': { enabled: false, topics: { '12': { enabled: true } } } }",
            in_thread(group(GUEST)),
            "refused",
        ),
        ("allowFrom: ['*']", channel(GUEST), "ask"),
        ("guilds: { '5': {} }", channel(GUEST), "shared"),
        ("groupPolicy: 'open', guilds: { '6': {} }", channel(GUEST), "ask"),
        ("guilds: { '5': { users: [8], roles: [3] } }", channel(GUEST), "refused"),
        ("guilds: { '5': { users: [8], roles: [3] } }", with_role, "shared"),
        ("guilds: { '5': { channels: { '51': {} } } }", channel(GUEST), "refused"),
        ("guilds: { '5': { channels: { '50': { allow: true } } } }", in_thread(channel(GUEST)), "shared"),
        ("guilds: { '5': { channels: { '50': { allow: false } } } }", in_thread(channel(OWNER)), "refused"),
    ];
    for (config, envelope, expected) in cases {
        assert_eq!(judge(config, &[], &envelope), expected, "{config} for {:?}", envelope.trusted);
    }
}

#[test]
fn the_owners_decisions_cover_what_they_name() {
    use Decision::{Allow, Deny, Move};
    let guest = || Subject::Person(UserId::new(GUEST));
    let server = || Subject::Server(ServerId::new(5));
    let room = |id: i32| Subject::Room(ChatId::new(id));
    let cases = [
        ("", vec![Allow(guest())], direct(GUEST), "shared"),
        ("", vec![Allow(guest())], group(GUEST), "ask"),
        ("dmPolicy: 'allowlist'", vec![Allow(guest())], direct(GUEST), "refused"),
        ("groupPolicy: 'open'", vec![Deny(guest())], group(GUEST), "refused"),
        ("", vec![Allow(room(-100))], group(GUEST), "shared"),
        ("", vec![Allow(room(-100))], direct(GUEST), "pairing"),
        ("groupPolicy: 'open'", vec![Deny(room(-100))], group(OWNER), "refused"),
        ("groupPolicy: 'disabled'", vec![Allow(room(-100))], group(GUEST), "refused"),
        ("", vec![Allow(room(-4)), Move { from: ChatId::new(-4), to: ChatId::new(-100) }], group(GUEST), "shared"),
        ("", vec![Allow(server())], in_thread(channel(GUEST)), "shared"),
        ("", vec![Deny(room(50)), Allow(server())], channel(GUEST), "refused"),
        ("", vec![Allow(room(50)), Deny(server())], channel(GUEST), "refused"),
        ("guilds: { '5': { users: [8] } }", vec![Allow(server())], channel(GUEST), "refused"),
        ("", vec![Allow(server()), Deny(room(12))], in_thread(channel(GUEST)), "refused"),
        ("", vec![Allow(room(-100)), Move { from: ChatId::new(-4), to: ChatId::new(-100) }], group(GUEST), "shared"),
        ("", vec![Deny(server()), Allow(room(50))], channel(GUEST), "shared"),
    ];
    for (config, decisions, envelope, expected) in cases {
        assert_eq!(judge(config, &decisions, &envelope), expected, "{config} {decisions:?}");
    }
}

#[test]
fn a_group_message_wakes_the_bot_only_in_the_listed_ways() {
    let say = |text| group_message(1, GUEST, text);
    let reply = |ours| changed(say("and?"), |it| it.reply_to = Some(ReplyTo::new(MessageId::new(0), ours)));
    let mention = || changed(say("hello"), |it| it.mentioned = true);
    let cases = [
        ("", say("hello"), "chatter"),
        ("", say("🦄 hello"), "shared"),
        ("", mention(), "shared"),
        ("", reply(true), "shared"),
        ("", reply(false), "chatter"),
        ("wakeOn: ['mention', 'name']", say("🦄 hello"), "chatter"),
        ("wakeOn: []", mention(), "chatter"),
        ("requireMention: false", say("hello"), "shared"),
        ("requireMention: false", changed(mention(), |it| it.sender.kind = SenderKind::Bot), "chatter"),
        ("", say("/help"), "command"),
        ("", say("/roll"), "chatter"),
        ("", say("/allow"), "refused"),
        ("", say("/new"), "refused"),
        ("", say("/think"), "command"),
        ("", say("/think high"), "refused"),
        ("", say("/think high what is this?"), "refused"),
        ("", say("/forget"), "refused"),
        ("", group_message(1, OWNER, "/think high what is this?"), "shared"),
        ("enabled: false", group_message(1, OWNER, "/allow"), "command"),
    ];
    for (rule, envelope, expected) in cases {
        let config = format!("groups: {{ '-100': {{ {rule} }} }}");
        assert_eq!(judge(&config, &[], &envelope), expected, "{rule} for {:?}", envelope.content.text);
    }
}

#[test]
fn the_narrowest_binding_chooses_the_agent() {
    let bindings = [
        ("any", "channel: 'discord', accountId: '*'"),
        ("server", "channel: 'discord', guildId: 5"),
        ("role", "channel: 'discord', guildId: 5, roles: [3]"),
        ("parent", "channel: 'discord', peer: { kind: 'channel', id: 51 }"),
        ("topic", "channel: 'telegram', peer: { kind: 'group', id: '-100:topic:12' }"),
        ("friend", "channel: 'telegram', peer: { kind: 'direct', id: 8 }"),
    ];
    let list: String = bindings.iter().map(|(id, _)| format!("{{ id: '{id}' }},")).collect();
    let bindings: String =
        bindings.iter().map(|(id, rule)| format!("{{ agentId: '{id}', match: {{ {rule} }} }},")).collect();
    let agents = format!("[{list} {{ id: 'home', default: true }}, {{ id: 'sam', ownerAllowFrom: ['telegram:9'] }}]");
    let world = World::new(&format!("agents: {{ list: {agents} }}, bindings: [{bindings}]"), &[]);
    let with_role = || changed(channel(GUEST), |it| it.sender.roles = vec![RoleId::new(3)]);
    let cases = [
        (direct(OWNER), "home:main"),
        (direct("8"), "friend:telegram-8"),
        (direct("9"), "sam:main"),
        (group("9"), "home:telegram--100"),
        (in_thread(group(GUEST)), "topic:telegram--100:12"),
        (changed(channel(GUEST), |it| it.venue = Venue::Channel(ServerId::new(6))), "any:discord-50"),
        (channel(GUEST), "server:discord-50"),
        (with_role(), "role:discord-50"),
        (changed(in_thread(with_role()), |it| it.address.chat = ChatId::new(51)), "parent:discord-51:12"),
    ];
    for (envelope, expected) in cases {
        assert_eq!(world.gate(&envelope, |gate| gate.classify(&envelope).session).as_str(), expected);
    }
}
