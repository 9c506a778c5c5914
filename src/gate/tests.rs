use chrono::DateTime;
use pinchbot_common::{
    ChatId, Content, MessageId, ReplyTo, RoleId, Sender, ServerId, ThreadId, Trusted, Untrusted, UserId,
    mention::Patterns,
};

use super::*;
use crate::{
    config::Config,
    startup::CONNECTORS,
    store::{Decision, Subject},
    terminal::Terminal,
};

const OWNER: &str = "1";
const GUEST: &str = "7";

/// In group -100.
pub fn group_message(number: u32, sender: &str, text: &str) -> Envelope {
    Envelope {
        trusted: Trusted {
            bot: UserId::new(99),
            address: ChatId::new(-100).into(),
            venue: Venue::Group,
            message: MessageId::new(number),
            sender: Sender { id: UserId::new(sender), kind: SenderKind::Person, roles: Vec::new() },
            reply_to: None,
            mentioned: false,
            sent_at: DateTime::UNIX_EPOCH,
        },
        content: Content {
            text: Untrusted::new(text),
            command: pinchbot_common::Command::parse(text, "bot"),
            ..Content::default()
        },
    }
}

fn group(sender: &str) -> Envelope {
    group_message(1, sender, "Nora, hello")
}

fn direct(sender: &str) -> Envelope {
    changed(group(sender), |it| (it.venue, it.address) = (Venue::Direct, ChatId::new(sender).into()))
}

/// In channel 50 of server 5.
fn channel(sender: &str) -> Envelope {
    changed(group(sender), |it| (it.venue, it.address) = (Venue::Channel(ServerId::new(5)), ChatId::new(50).into()))
}

fn in_thread(envelope: Envelope) -> Envelope {
    changed(envelope, |it| it.address.thread = Some(ThreadId::new(12)))
}

fn changed(mut envelope: Envelope, change: impl FnOnce(&mut Trusted)) -> Envelope {
    change(&mut envelope.trusted);
    envelope
}

/// The verdict in a word, under these channel settings and decisions.
fn judge(channel: &str, decisions: &[Decision], envelope: &Envelope) -> &'static str {
    let text =
        format!("{{ commands: {{ ownerAllowFrom: ['tg:{OWNER}'] }}, channels: {{ telegram: {{ {channel} }} }} }}");
    let settings = Config::from_text(&text).unwrap().settings;
    let account = Arc::new(Account {
        name: "chat".into(),
        connector: CONNECTORS[0],
        platform: Arc::new(Terminal::default()),
        channel: settings.channels["telegram"].clone(),
        listed_owners: vec![UserId::new(OWNER)],
        claim_code: "HELLO".into(),
        is_served: true,
    });
    let mut grants = Grants::default();
    decisions.iter().zip(1..).for_each(|(decision, id)| grants.apply(id, "chat".into(), decision.clone()));
    let persona = Persona {
        patterns: Arc::new(Patterns::for_identity(Some("Nora"), Some("🦄"))),
        identity: Default::default(),
    };
    let judged =
        Gate { settings: &settings, account: &account, grants: &grants, persona: &persona }.judge("main", envelope);
    match judged.verdict {
        Verdict::Queue(_) if judged.scope == Scope::Private => "private",
        Verdict::Queue(_) => "shared",
        Verdict::Command(_) => "command",
        Verdict::Claim => "claim",
        Verdict::Stranger => "pairing",
        Verdict::UnknownRoom => "ask",
        Verdict::Chatter => "chatter",
        Verdict::Refused(_) => "refused",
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
    let (guest, server) = (|| Subject::Person(UserId::new(GUEST)), || Subject::Server(ServerId::new(5)));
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
        ("", vec![Deny(server()), Allow(room(50))], channel(GUEST), "shared"),
    ];
    for (config, decisions, envelope, expected) in cases {
        assert_eq!(judge(config, &decisions, &envelope), expected, "{config} {decisions:?}");
    }
}

#[test]
fn a_group_message_wakes_the_bot_only_in_the_listed_ways() {
    let say = |text| group_message(1, GUEST, text);
    let reply = |ours| changed(say("and?"), |it| it.reply_to = Some(ReplyTo { message: MessageId::new(0), ours }));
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
        ("enabled: false", group_message(1, OWNER, "/allow"), "command"),
    ];
    for (rule, envelope, expected) in cases {
        let config = format!("groups: {{ '-100': {{ {rule} }} }}");
        assert_eq!(judge(&config, &[], &envelope), expected, "{rule} for {:?}", envelope.content.text);
    }
}
