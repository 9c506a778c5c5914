use serde_json::json;

use super::*;

#[test]
fn a_setting_that_would_mislead_is_refused() {
    for bad in ["{host: 'node'}", "{secruity: 'full'}", "{timeoutSec: 0}"] {
        assert!(json5::from_str::<ExecConfig>(bad).is_err(), "{bad}");
    }
    for entry in ["bash", "/usr/bin/python3", "./head", "/usr/bin/*", "ls -l", ""] {
        assert!(serde_json::from_value::<ExecConfig>(json!({"allowlist": [entry]})).is_err(), "{entry}");
    }
    for destination in ["-oProxyCommand=x", "me@-x", "a b", "a;b", "$(a)", "", "me@"] {
        let nodes = json!({"pi": {"destination": destination}});
        assert!(serde_json::from_value::<nodes::Nodes>(nodes).is_err(), "{destination}");
    }
}

#[test]
fn an_agents_block_wins_key_by_key() {
    let global = "{security: 'deny', timeoutSec: 60, host: 'gateway', applyPatch: {enabled: true, allowModels: ['a']}}";
    let [global, own]: [ExecConfig; 2] = [global, "{backgroundMs: 5}"].map(|text| json5::from_str(text).unwrap());
    let exec = own.over(&global);
    assert!(exec.is_denied() && exec.offers_apply_patch("x/a") && !exec.offers_apply_patch("x/b"));
    assert_eq!([exec.yield_ms(None), global.yield_ms(None), own.seconds(None)], [5, 10_000, 1800]);
}

#[test]
fn a_command_cannot_lengthen_its_time_limit() {
    let global = "{security: 'deny', timeoutSec: 60, host: 'gateway', applyPatch: {enabled: true, allowModels: ['a']}}";
    let [global, own]: [ExecConfig; 2] = [global, "{backgroundMs: 5}"].map(|text| json5::from_str(text).unwrap());
    let exec = own.over(&global);
    assert_eq!([None, Some(0), Some(5), Some(61)].map(|wanted| exec.seconds(wanted)), [60, 60, 5, 60]);
}

#[test]
fn elevated_can_be_kept_to_some_of_the_owners_accounts() {
    let elevated: ElevatedConfig = json5::from_str("{allowFrom: {telegram: [1]}}").unwrap();
    let senders = [("telegram", "1"), ("telegram", "2"), ("discord", "1")];
    assert_eq!(senders.map(|(platform, id)| elevated.for_sender(platform, id).is_enabled()), [true, false, false]);
}

#[test]
fn openclaws_sandbox_block_gives_no_more_than_it_did_there() {
    let cases = [
        ("{}", true, Access::Write, true),
        ("{network: false, workspaceAccess: 'ro'}", true, Access::Read, false),
        ("{mode: 'off', workspaceAccess: 'none'}", true, Access::Write, true),
        ("{mode: 'all', scope: 'agent'}", true, Access::None, false),
        ("{mode: 'all', workspaceAccess: 'ro', docker: {image: 'x', network: 'bridge'}}", true, Access::Read, false),
        ("{mode: 'all', workspaceAccess: 'rw', docker: {network: 'host'}}", true, Access::Write, true),
        ("{mode: 'non-main'}", true, Access::Write, true),
        ("{mode: 'non-main'}", false, Access::None, false),
    ];
    for (text, is_main, access, network) in cases {
        let mut confinement = Confinement::default();
        let config = SandboxConfig::default().over(&json5::from_str(text).unwrap());
        config.apply(&mut confinement, is_main, |_| None);
        assert_eq!((confinement.access, confinement.network), (access, network), "{text}");
    }
}

#[test]
fn a_limit_that_mode_off_undoes_is_warned_of() {
    let cases = [
        ("{mode: 'off', workspaceAccess: 'ro'}", "{}", true),
        ("{workspaceAccess: 'none'}", "{mode: 'off'}", true),
        ("{mode: 'off', workspaceAccess: 'rw'}", "{workspaceAccess: 'ro'}", false),
        ("{mode: 'all'}", "{mode: 'off', workspaceAccess: 'ro'}", false),
        ("{workspaceAccess: 'ro'}", "{}", false),
        ("{mode: 'off'}", "{}", false),
    ];
    for (own, defaults, is_warned) in cases {
        let [agent, usual]: [SandboxConfig; 2] = [own, defaults].map(|text| json5::from_str(text).unwrap());
        assert_eq!(agent.over(&usual).warning().is_some(), is_warned, "{own} over {defaults}");
    }
}

#[test]
fn a_room_loses_its_own_folder_only_to_a_read_only_container() {
    let cases = [
        ("{workspaceAccess: 'ro'}", Access::Write),
        ("{mode: 'non-main'}", Access::Write),
        ("{mode: 'non-main', workspaceAccess: 'ro'}", Access::Read),
    ];
    for (text, access) in cases {
        assert_eq!(json5::from_str::<SandboxConfig>(text).unwrap().access(true, true), access, "{text}");
    }
}

#[test]
fn the_owners_additions_never_reach_a_room() {
    let config: SandboxConfig = json5::from_str("{readable: ['/a'], writable: ['/b'], passEnv: ['C']}").unwrap();
    for is_room in [false, true] {
        let mut it = Confinement { is_room, ..Confinement::default() };
        config.apply(&mut it, true, |_| Some("c".into()));
        let added = [it.readable.len(), it.writable.len(), it.variables.len(), it.network.into()];
        assert_eq!(added, [usize::from(!is_room); 4]);
    }
}

#[test]
fn the_limits_hold_for_a_room_of_another_persons_agent() {
    let defaults: SandboxConfig = json5::from_str("{maxMemoryMb: 300, maxFileMb: 20}").unwrap();
    let mut it = Confinement { is_room: true, ..Confinement::default() };
    SandboxConfig::default().over(&defaults.limits()).apply(&mut it, true, |_| None);
    assert_eq!(it.limits, Limits { memory_mb: 300, file_mb: 20 });
}
