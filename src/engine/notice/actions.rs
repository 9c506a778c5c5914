//! Asking the owner about a command, an address or the config. What they are shown is exactly what would be done.

use std::sync::LazyLock;

use pinchbot_base::text;
use pinchbot_common::markdown::{code_block, escape};
use pinchbot_store::{PendingAction, Trust, VisitReason};
use pinchbot_workspace::Edit;
use regex::{Captures, Regex};

use super::Language;
use crate::trust;

notices! {
    once_button() = "Once", "仅这一次";
    always_button() = "Always", "总是允许";
    ask_to_run() = "Run this in the sandbox?", "在沙箱里运行这条命令吗？";
    ask_to_run_for(room: &str) = "Run this for `{room}`, in that room's sandbox?", "为 `{room}` 在它的沙箱里运行这条命令吗？";
    ask_to_run_unconfined() = "Run this **unconfined**? With no sandbox it can read and change all that I can, my keys too.",
        "**不经沙箱**运行这条命令吗？它能读写我能访问的一切，包括密钥。";
    takes_input() = "It runs in the background, where I can type into it without asking again.", "它在后台运行，我可以不再询问就向它输入内容。";
    ask_to_run_on(node: &str) = "Run this on **{node}**?", "在 **{node}** 上运行这条命令吗？";
    ask_to_open() = "Open this address? I made it up after reading strangers' text, so check that it carries nothing private.",
        "打开这个网址吗？它是我读过外部内容之后自己拼出的，请确认其中没有隐私信息。";
    ask_to_type(host: &str) = "Type this into a page of {host}? Check that it holds nothing private.",
        "在 {host} 的页面里输入这些内容吗？请确认其中没有隐私信息。";
    ask_to_follow() = "Go on here? I have followed several of a stranger's links, and my choice among many could give something away.",
        "继续访问吗？我已经连续打开了多个外部链接，而从众多链接中挑选哪一个，也可能泄露信息。";
    ask_to_go_on_alone() = "Go on here? I have read strangers' text, and this turn did not start with a message of yours.",
        "继续访问吗？我读过外部内容，而这一轮并不是由你的消息发起的。";
    ask_to_act_signed_in(host: &str) = "May I click and type on {host} for the rest of this task? My browser may be signed in there.",
        "在这个任务里允许我在 {host} 上点击和输入吗？我的浏览器可能已在该网站登录。";
    ask_to_call(tool: &str) = "Call {tool} with this? I have read strangers' text, so check that it is what you want.",
        "用这些参数调用 {tool} 吗？我读过外部内容，请确认这是你想要的。";
    ask_to_change_job() = "Make this change to my jobs? I have just read strangers' text, so check that it is what you want.",
        "这样修改我的定时任务吗？我刚读过外部内容，请确认这是你想要的。";
    needs_network() = "It gets the network, so check that it sends nothing private.", "它可以联网，请确认它不会发出隐私信息。";
    always_online(code: &str, program: &str) =
        "`/approve {code} always` also allows {program} from now on, with any plain arguments and the network, whatever I have read.",
        "`/approve {code} always` 表示今后无论我读过什么，都允许 {program} 带任何普通参数联网运行。";
    ask_to_configure() = "Change my config like this?", "这样修改我的配置吗？";
    ask_to_restart() = "Restart me? Commands that run in the background will end.", "要重启我吗？后台命令会被终止。";
    ask_to_update() = "Update me with this command, and restart?", "用这条命令更新并重启我吗？";
    always_program(code: &str, program: &str) = "`/approve {code} always` also allows {program} from now on, with any plain arguments.",
        "`/approve {code} always` 表示今后允许 {program} 带任何普通参数运行。";
    always_named(code: &str, name: &str) = "`/approve {code} always` also allows {name} from now on.",
        "`/approve {code} always` 表示今后都允许 {name}。";
    too_late(what: &str) = "Too late for {what}: the task that asked has ended.", "来不及执行{what}：发起请求的任务已经结束。";
    owner_is_asked() = "That needs my owner's approval, and I have asked for it.", "这需要主人批准，我已经去问了。";
    elevated() = "My next command within ten minutes will run outside the sandbox, once you have approved it.",
        "十分钟内我的下一条命令经你批准后将在沙箱之外运行。";
    not_elevated() = "Commands stay in the sandbox.", "命令仍在沙箱里运行。";
    elevation_is_off() = "The config's `tools.elevated` keeps your commands in the sandbox.", "配置中的 `tools.elevated` 不允许命令离开沙箱。";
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
            PendingAction::JobChange { diff, .. } => (self.ask_to_change_job(), diff.clone()),
            PendingAction::Configure { before, after } => {
                let edit = Edit { path: "".into(), before: Some(before.clone()), after: after.clone(), removes: false };
                (self.ask_to_configure(), edit.diff())
            }
            PendingAction::Restart => return self.ask_to_restart(),
            PendingAction::Update(command) => (self.ask_to_update(), command.clone()),
        };
        let lasting = trust::for_action(action).map(|trust| match trust {
            Trust::Program(path) => self.always_program(code, &escape(&path)),
            Trust::OnlineProgram(path) => self.always_online(code, &escape(&path)),
            Trust::Host(name) | Trust::Tool(name) => self.always_named(code, &escape(&name)),
        });
        [question, code_block("", &visible(&exactly))].into_iter().chain(lasting).collect::<Vec<_>>().join("\n\n")
    }

    pub fn action(self, action: &PendingAction) -> String {
        let brief = |text: &str| escape(&text::clip(&visible(text).replace('\n', " "), 60));
        match action {
            PendingAction::Command { command, .. } => brief(&command.arguments().command),
            PendingAction::OnNode(call) => brief(&format!("{}: {}", call.node, call.command)),
            PendingAction::Visit { host: name, .. } | PendingAction::McpCall { name, .. } => brief(name),
            PendingAction::JobChange { .. } => self.pick("a change to the jobs", "对定时任务的修改").into(),
            PendingAction::Configure { .. } => self.change_to("pinchbot.json"),
            PendingAction::Restart => self.pick("a restart", "重启").into(),
            PendingAction::Update(_) => self.pick("an update", "更新").into(),
        }
    }
}

/// Spells out the characters that would hide or reorder what stands around them.
pub(super) fn visible(text: &str) -> String {
    static HIDDEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\u{e0100}-\u{e01ef}--[\n\t]]").expect("the pattern is sound")
    });
    HIDDEN
        .replace_all(&text.replace("\r\n", "␍\n"), |found: &Captures| found[0].escape_unicode().to_string())
        .into_owned()
}
