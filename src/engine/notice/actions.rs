//! Asking the owner about a command, an address or the config. What they are shown is exactly what would be done.

use std::sync::LazyLock;

use pinchbot_base::text;
use pinchbot_common::markdown::{code_block, escape};
use pinchbot_store::{PendingAction, Trust, VisitReason};
use pinchbot_workspace::diff;
use regex::{Captures, Regex};

use super::Language;
use crate::trust;

notices! {
    area = "actions";

    once_button();
    always_button();
    ask_to_run();
    ask_to_run_for(room: &str);
    ask_to_run_unconfined();
    takes_input();
    ask_to_run_on(node: &str);
    ask_to_open();
    ask_to_type(host: &str);
    ask_to_follow();
    ask_to_go_on_alone();
    ask_to_act_signed_in(host: &str);
    ask_to_call(tool: &str);
    ask_to_change_job();
    needs_network();
    always_online(code: &str, program: &str);
    ask_to_configure();
    ask_to_restart();
    ask_to_update();
    always_program(code: &str, program: &str);
    always_named(code: &str, name: &str);
    too_late(what: &str);
    owner_is_asked();
    elevated();
    not_elevated();
    elevation_is_off();

    a_job_change();
    a_restart();
    an_update();
}

impl Language {
    pub(super) fn ask_about_action(self, action: &PendingAction, room: Option<&str>, code: &str) -> String {
        let (question, exactly) = match action {
            PendingAction::Command { command, .. } => {
                let arguments = command.arguments();
                let folder = arguments.workdir.iter().map(|folder| format!("cd {folder:?}\n"));
                let variables =
                    arguments.env.iter().flatten().map(|(name, value)| format!("export {name}={value:?}\n"));
                let question = if command.is_unconfined() {
                    self.ask_to_run_unconfined()
                } else {
                    room.map_or_else(|| self.ask_to_run(), |room| self.ask_to_run_for(room))
                };
                let input = (arguments.background == Some(true)).then(|| self.takes_input());
                let network = (command.asks_for_network() && room.is_none()).then(|| self.needs_network());
                let question = [question].into_iter().chain(input).chain(network).collect::<Vec<_>>().join(" ");
                (question, folder.chain(variables).collect::<String>() + &arguments.command)
            }
            PendingAction::OnNode(call) => (self.ask_to_run_on(&escape(&call.node)), call.command.clone()),
            PendingAction::Visit { typed: Some(text), host, .. } => (self.ask_to_type(&escape(host)), text.clone()),
            PendingAction::Visit { url, host, reason, .. } => match reason {
                VisitReason::MadeUp => (self.ask_to_open(), url.clone()),
                VisitReason::ManyLinks => (self.ask_to_follow(), url.clone()),
                VisitReason::NoOneAsked => (self.ask_to_go_on_alone(), url.clone()),
                VisitReason::SignedIn => (self.ask_to_act_signed_in(&escape(host)), url.clone()),
            },
            PendingAction::McpCall { name, arguments } => (self.ask_to_call(&escape(name)), format!("{arguments:#}")),
            PendingAction::JobChange { diff, runs_command, .. } => {
                (self.ask_about_job(*runs_command, action.other_room().is_some(), room), diff.clone())
            }
            PendingAction::Configure { before, after } => (self.ask_to_configure(), diff(before, after)),
            PendingAction::Picture { models, shown, .. } => (self.ask_to_make_picture(&escape(models)), shown.clone()),
            PendingAction::Restart => return self.ask_to_restart(),
            PendingAction::Update(command) => (self.ask_to_update(), command.clone()),
        };
        let lasting = trust::for_action(action).map(|trust| match trust {
            Trust::Program(path) => self.always_program(code, &escape(&path)),
            Trust::OnlineProgram(path) => self.always_online(code, &escape(&path)),
            Trust::Script(script) => self.always_script(code, &escape(&visible(&script.path))),
            Trust::OnlineScript(script) => self.always_script_online(code, &escape(&visible(&script.path))),
            Trust::Host(name) | Trust::Tool(name) => self.always_named(code, &escape(&name)),
        });
        let for_task = trust::command_for_task(action).map(|command| {
            if command.asks_for_network() && room.is_none() {
                self.task_hint_online(code)
            } else {
                self.task_hint(code)
            }
        });
        let paragraphs = [question, code_block("", &visible(&exactly))].into_iter().chain(for_task).chain(lasting);
        paragraphs.collect::<Vec<_>>().join("\n\n")
    }

    pub fn action(self, action: &PendingAction) -> String {
        let brief = |text: &str| escape(&text::clip(&visible(text).replace('\n', " "), 60));
        match action {
            PendingAction::Command { command, .. } => brief(&command.arguments().command),
            PendingAction::OnNode(call) => brief(&format!("{}: {}", call.node, call.command)),
            PendingAction::Visit { host: name, .. } | PendingAction::McpCall { name, .. } => brief(name),
            PendingAction::JobChange { .. } => self.a_job_change(),
            PendingAction::Configure { .. } => self.change_to("pinchbot.json"),
            PendingAction::Picture { .. } => self.a_picture(),
            PendingAction::Restart => self.a_restart(),
            PendingAction::Update(_) => self.an_update(),
        }
    }
}

/// The characters that would hide or reorder what stands around them.
static HIDDEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\u{e0100}-\u{e01ef}--[\n\t]]").expect("the pattern is sound")
});

/// Spells out the characters that cannot be seen.
pub fn visible(text: &str) -> String {
    HIDDEN
        .replace_all(&text.replace("\r\n", "␍\n"), |found: &Captures| found[0].escape_unicode().to_string())
        .into_owned()
}

pub(super) fn without_hidden(text: &str) -> String {
    HIDDEN.replace_all(text, "").into_owned()
}
