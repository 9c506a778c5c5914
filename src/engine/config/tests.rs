use super::*;
use crate::testing::CONNECTORS;

impl Config {
    pub fn from_text(text: &str) -> Result<Self> {
        let source = Source { path: "pinchbot.json".into(), text: text.to_owned() };
        Self::from_source(source, &Home::at(Path::new("/nonexistent")), CONNECTORS)
    }
}

#[test]
fn an_error_names_the_file_the_line_and_the_key() {
    let cases = [
        (
            "{\n channels: {\n  telegram: {\n   dmPolicy: 'opne' }}}",
            ":4: channels.telegram.dmPolicy: unknown variant `opne`",
        ),
        (
            "{\n channels: { discord: {\n alowFrom: [] }}}",
            ":3: channels.discord.alowFrom: unknown key; the nearest known one is `allowFrom`",
        ),
        ("{\n chanels: {} }", ":2: chanels: unknown key; the nearest known one is `channels`"),
        ("{\n tools: { denny: ['write'] } }", ":2: tools.denny: unknown key"),
        ("{ channels: { defaults: {\n dmPolicy: 'disabled' } } }", ":2: channels.defaults.dmPolicy: unknown key"),
        ("{ channels: { telegram: {\n guilds: { '1': {} } } } }", ":2: channels.telegram.guilds: here it is `groups`"),
        (
            "{ channels: { discord: { accounts: { work: {\n dmPolicy: 1 } } } } }",
            ":2: channels.discord.accounts.work.dmPolicy: ",
        ),
        ("{ agents: { list: [{ id: 'a' },\n { id: 'A' }] } }", ":2: agents.list.1.id: each agent needs an id"),
        (
            "{ bindings: [\n{ agentId: 'x', match: { channel: 'discord' } }] }",
            ":2: bindings.0: agents.list has no agent",
        ),
        ("{ agents: { defaults: {\n sandbx: {} } } }", ":2: agents.defaults.sandbx: unknown key"),
        (
            "{ agents: { list: [{ id: 'a' }, { id: 'b', default: true,\n heartbeat: { target: 'slack' } }] } }",
            ":2: agents.list.1.heartbeat.target: \"slack\" is not one of",
        ),
        ("{ channels: {\n slack: {} } }", ":2: channels.slack: unknown platform"),
        ("{ commands: { ownerAllowFrom: [\n 'telegram:1',\n '*' ] } }", ":3: commands.ownerAllowFrom.1: an owner is"),
        ("{ commands: { ownerAllowFrom: ['telegram:@sam'] } }", ":1: commands.ownerAllowFrom.0: an owner is"),
        (
            "{ channels: { telegram: {\n apiRoot: '${NOT_SET_ANYWHERE}' } } }",
            ":2: channels.telegram.apiRoot: the variable NOT_SET_ANYWHERE",
        ),
        ("{ agents: { defaults: {\n\n userTimezone: 'Mars/Olympus' } } }", ":3: agents.defaults.userTimezone: "),
        ("{ limits: {\r\n waitingMessages: -1 } }", ":2: limits.waitingMessages: invalid value"),
        (
            "{ channels: {\n telegram: '42:a-pasted-token' } }",
            ":2: channels.telegram: expected a block in { }, not a string",
        ),
        ("{\n a: 1\n b: 2 }", ":3: not valid JSON5: expected comma"),
        ("{\n agents: {\n  defaults: { work", ":3: not valid JSON5"),
    ];
    for (text, expected) in cases {
        let error = Config::from_text(text).err().map(|error| error.to_string()).unwrap_or_default();
        assert!(error.starts_with(&format!("pinchbot.json{expected}")), "{text:?} gave {error:?}");
    }
}

#[test]
fn a_setting_that_cannot_widen_access_only_warns() {
    let cases = [
        (
            "{ messages: {\n ackReacton: '🔥' } }",
            ":2: messages.ackReacton: unknown key; the nearest known one is `ackReaction` (ignored)",
        ),
        ("{ gateway: { port: 1 } }", ":1: gateway: unknown key"),
        ("{ agents: { list: [{ agentDir: 'x' }] } }", ":1: agents.list.0.agentDir: unknown key"),
        (
            "{ channels: { telegram: { chunkMode: 'length' } } }",
            ":1: channels.telegram.chunkMode: Pinchbot has no such setting",
        ),
        ("{ channels: { telegram: { dmPolicy: 'open' } } }", ":1: channels.telegram.dmPolicy: \"open\" also needs"),
        ("{ channels: { telegram: { allowFrom: ['@sam'] } } }", ":1: channels.telegram.allowFrom: \"@sam\" is a name"),
        (
            "{ channels: { discord: { guilds: { '1': { channels: { general: {} } } } } } }",
            ":1: channels.discord.guilds.1.channels.general: ",
        ),
    ];
    for (text, expected) in cases {
        let warnings = Config::from_text(text).unwrap().warnings;
        assert!(
            matches!(&warnings[..], [only] if only.starts_with(&format!("pinchbot.json{expected}"))),
            "{warnings:?}"
        );
    }
}

#[test]
fn ids_are_read_however_they_are_written() {
    let list = "[700000000000001001, '2', 'discord:3', 'Discord:user:4', '<@!5>', 'telegram:6']";
    let config =
        Config::from_text(&format!("{{ channels: {{ discord: {{ dm: {{ allowFrom: {list} }} }} }} }}")).unwrap();
    let ids: Vec<&str> = config.accounts[1].channel.allow_from.0.iter().map(|id| id.value.as_str()).collect();
    assert_eq!(ids, ["700000000000001001", "2", "3", "4", "5"]);
}

#[test]
fn the_example_config_is_valid() {
    let example = include_str!("../../../config/pinchbot.example.json5");
    assert_eq!(Config::from_text(example).unwrap().warnings, [""; 0]);
}

#[test]
fn an_account_inherits_all_but_the_token() {
    let text = "{ channels: { telegram: { botToken: '1:a', historyLimit: 5, dmPolicy: 'disabled',
        accounts: { work: { botToken: '${NOT_SET_ANYWHERE}', dmPolicy: 'allowlist' } } } } }";
    let config = Config::from_text(text).unwrap();
    let [default, work, _] = &config.accounts[..] else { panic!("expected three accounts") };
    assert_eq!((work.channel.history_limit, work.channel.dm_policy()), (Some(5), DmPolicy::Allowlist));
    assert!(config.token(default).unwrap().is_some() && config.token(work).unwrap().is_none());
    let error = config.require_tokens().unwrap_err().to_string();
    assert!(error.contains(":2: channels.telegram.accounts.work.botToken: the variable NOT_SET_ANYWHERE"), "{error}");
}

#[test]
fn an_account_that_only_lists_people_keeps_its_platforms_direct_chats_closed() {
    for closed in ["dm: { policy: 'disabled' }", "dm: { enabled: false }", "dmPolicy: 'disabled'"] {
        let text = format!(
            "{{ channels: {{ discord: {{ {closed}, accounts: {{ work: {{ dm: {{ allowFrom: [1] }} }} }} }} }} }}"
        );
        let config = Config::from_text(&text).unwrap();
        assert_eq!(config.accounts.last().unwrap().channel.dm_policy(), DmPolicy::Disabled, "{closed}");
    }
}

#[test]
fn an_account_overrides_its_platform_in_either_spelling() {
    let text = "{ channels: { discord: { dmPolicy: 'pairing', streaming: true,
        accounts: { work: { dm: { policy: 'disabled' }, streamMode: 'off' } } } } }";
    let config = Config::from_text(text).unwrap();
    let [_, default, work] = &config.accounts[..] else { panic!("expected three accounts") };
    assert_eq!((default.channel.dm_policy(), default.channel.streaming), (DmPolicy::Pairing, Toggle(true)));
    assert_eq!((work.channel.dm_policy(), work.channel.streaming), (DmPolicy::Disabled, Toggle(false)));
}

#[test]
fn each_platform_says_what_its_ids_look_like() {
    let lettered = Connector { name: "lettered", aliases: &[], is_id: |id| id.starts_with('U'), ..CONNECTORS[0] };
    let load = |id: &str| {
        let text = format!(
            "{{ commands: {{ ownerAllowFrom: ['lettered:U1'] }}, channels: {{ lettered: {{ allowFrom: ['{id}'] }} }},
                bindings: [{{ agentId: 'main', match: {{ channel: 'lettered', peer: {{ kind: 'dm', id: '{id}' }} }} }}] }}"
        );
        Config::with_text(text, &Home::at(Path::new("/nonexistent")), &[lettered])
    };
    assert_eq!(load("U2b").unwrap().warnings, [""; 0]);
    assert!(load("123").is_err());
}
