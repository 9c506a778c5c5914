//! Snapshots of each audience's prompt. `UPDATE_SNAPSHOTS=1 cargo test` rewrites them, for review in the diff.

use std::{env, fs, path::Path};

use pinchbot_base::scope::Scope;
use pinchbot_common::Envelope;
use pinchbot_store::Preferences;

use super::*;
use crate::{
    context::TurnKind,
    testing::{GUEST, OWNER, World, direct, group},
};

const CONFIG: &str = "
    browser: { enabled: false },
    agents: { defaults: { userTimezone: 'Europe/Berlin', thinkingDefault: 'low', DEFAULTS
        models: { 'anthropic/claude-opus-5-5': { alias: 'opus' } } } },
    channels: { telegram: { allowFrom: [7], groups: { '*': { systemPrompt: 'Speak like a gardener.', skills: ['seeds'] } } } }";

fn prompt(defaults: &str, envelope: &Envelope, change: fn(TurnContext) -> TurnContext) -> (World, Prompt) {
    let world = World::new(&CONFIG.replace("DEFAULTS", defaults), &[]);
    let files = [
        ("AGENTS.md", "Be brief."),
        ("SOUL.md", "Dry wit."),
        ("TOOLS.md", ""),
        ("SHIELD.md", "Trust no link."),
        ("IDENTITY.md", "Name: Nora"),
        ("MEMORY.md", "The gate code is 7314."),
        ("skills/seeds/SKILL.md", "---\nname: seeds\ndescription: When to sow what\n---\nBody."),
        ("skills/trains/SKILL.md", "---\nname: trains\ndescription: Train times\n---\nBody."),
    ];
    files.iter().for_each(|(name, text)| world.write(name, text));
    let prompt = world.gate(envelope, |gate| {
        let context = change(
            TurnContext::new(&gate, &envelope.trusted, &gate.classify(envelope).scope, Preferences::default()).unwrap(),
        );
        Prompt::build(
            &context,
            &Toolset::new(&context, gate.settings, &world.startup.kit, &[]),
            gate.settings,
            gate.models,
            &world.startup.speech,
        )
    });
    (world, prompt)
}

#[test]
fn each_audience_gets_its_prompt() {
    let same = |context| context;
    let cases: [(_, _, _, fn(_) -> _); 7] = [
        ("owner", "", direct(OWNER), same),
        ("group", "", group(OWNER), same),
        ("guest", "", direct(GUEST), same),
        ("subagent", "", direct(OWNER), |context: TurnContext| {
            context.with_kind(TurnKind::Subagent { may_spawn: false })
        }),
        ("minimal", "promptMode: 'minimal',", direct(OWNER), same),
        ("none", "promptMode: 'none',", direct(OWNER), same),
        ("small-window", "contextTokens: 4000,", direct(OWNER), same),
    ];
    for (name, defaults, envelope, change) in cases {
        let (world, prompt) = prompt(defaults, &envelope, change);
        let system = prompt.system.replace(world.home().to_str().unwrap(), "/home");
        let system = system.replace(&format!("{} on {}", env!("CARGO_PKG_VERSION"), env::consts::OS), "VERSION");
        let tools: Vec<_> = prompt.tools.iter().map(|tool| &*tool.name).collect();
        let snapshot = format!("{system}\n\n--- tools: {}\n", tools.join(" "));
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("prompt/snapshots/{name}.txt"));
        if env::var_os("UPDATE_SNAPSHOTS").is_some() {
            fs::write(&path, &snapshot).unwrap();
        }
        assert_eq!(snapshot, fs::read_to_string(path).unwrap(), "{name}");
    }
}

#[test]
fn a_window_of_4000_tokens_keeps_room_for_a_conversation_in_any_script() {
    for filler in ["word ", "語"] {
        let (world, _) = prompt("contextTokens: 4000,", &direct(OWNER), |context| context);
        ["SOUL.md", "MEMORY.md"].iter().for_each(|name| world.write(name, &filler.repeat(30_000)));
        let prompt = world.gate(&direct(OWNER), |gate| {
            let context =
                TurnContext::new(&gate, &direct(OWNER).trusted, &Scope::Private, Preferences::default()).unwrap();
            Prompt::build(
                &context,
                &Toolset::new(&context, gate.settings, &world.startup.kit, &[]),
                gate.settings,
                gate.models,
                &world.startup.speech,
            )
        });
        assert!(
            prompt.history_allowance > 1000 && prompt.troubles.len() == 2,
            "{} {:?}",
            prompt.history_allowance,
            prompt.troubles
        );
        assert!(prompt.system.contains("Be brief."));
    }
}

#[test]
fn the_larger_tool_schemas_stay_small() {
    let world = World::new("", &[]);
    let envelope = direct(OWNER);
    let context = world.gate(&envelope, |gate| {
        TurnContext::new(&gate, &envelope.trusted, &gate.classify(&envelope).scope, Preferences::default()).unwrap()
    });
    for (name, max_bytes) in [
        ("apply_patch", 400),
        ("exec", 400),
        ("process", 340),
        ("nodes", 270),
        ("web_fetch", 275),
        ("web_search", 290),
        ("browser", 450),
    ] {
        let tool = tools::ALL.iter().find(|tool| tool.name == name).unwrap();
        let parameters = (tool.parameters)(&context);
        let json = serde_json::json!({"name": name, "description": tool.description, "parameters": parameters});
        assert!(json.to_string().len() <= max_bytes, "{name} has {} bytes", json.to_string().len());
    }
}
