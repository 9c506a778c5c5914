//! Asking the owner about a command, an address or the config. What they are shown is exactly what would be done.

use std::sync::LazyLock;

use pinchbot_common::markdown::{code_block, escape};
use regex::{Captures, Regex};

use super::Voice;
use crate::{store::Trust, text, tools::Deed, workspace::Edit};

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
    ask_to_configure() = "Change my config like this?", "这样修改我的配置吗？";
    ask_to_restart() = "Restart me? Commands that run in the background will end.", "要重启我吗？后台命令会被终止。";
    ask_to_update() = "Update me with this command, and restart?", "用这条命令更新并重启我吗？";
    always_program(code: &str, program: &str) = "`/approve {code} always` also allows {program} from now on, with any plain arguments.",
        "`/approve {code} always` 表示今后允许 {program} 带任何普通参数运行。";
    always_host(code: &str, host: &str) = "`/approve {code} always` also allows {host} from now on.",
        "`/approve {code} always` 表示今后都允许 {host}。";
    too_late(what: &str) = "Too late for {what}: the task that asked has ended.", "来不及执行{what}：发起请求的任务已经结束。";
    owner_is_asked() = "That needs my owner's approval, and I have asked for it.", "这需要主人批准，我已经去问了。";
    elevated() = "My next command within ten minutes will run outside the sandbox, once you have approved it.",
        "十分钟内我的下一条命令经你批准后将在沙箱之外运行。";
    not_elevated() = "Commands stay in the sandbox.", "命令仍在沙箱里运行。";
    elevation_is_off() = "The config's `tools.elevated` keeps your commands in the sandbox.", "配置中的 `tools.elevated` 不允许命令离开沙箱。";
}

impl Voice {
    pub(super) fn ask_about_deed(self, deed: &Deed, room: Option<&str>, code: &str) -> String {
        let (question, exactly) = match deed {
            Deed::Command { order, .. } => {
                let arguments = order.arguments();
                let folder = arguments.workdir.iter().map(|folder| format!("cd {folder:?}\n"));
                let variables =
                    arguments.env.iter().flatten().map(|(name, value)| format!("export {name}={value:?}\n"));
                let question = match room {
                    _ if order.is_unconfined() => self.ask_to_run_unconfined(),
                    Some(room) => self.ask_to_run_for(room),
                    None => self.ask_to_run(),
                };
                let input = (arguments.background == Some(true)).then(|| self.takes_input());
                let question = [question].into_iter().chain(input).collect::<Vec<_>>().join(" ");
                (question, folder.chain(variables).collect::<String>() + &arguments.command)
            }
            Deed::OnNode(call) => (self.ask_to_run_on(&escape(&call.node)), call.command.clone()),
            Deed::Visit { typed: Some(text), host, .. } => (self.ask_to_type(&escape(host)), text.clone()),
            Deed::Visit { url, .. } => (self.ask_to_open(), url.clone()),
            Deed::Configure { before, after } => {
                let edit = Edit { path: "".into(), before: Some(before.clone()), after: after.clone(), removes: false };
                (self.ask_to_configure(), edit.diff())
            }
            Deed::Restart => return self.ask_to_restart(),
            Deed::Update(command) => (self.ask_to_update(), command.clone()),
        };
        let lasting = deed.lasting().map(|trust| match trust {
            Trust::Program(path) => self.always_program(code, &escape(&path)),
            Trust::Host(host) => self.always_host(code, &escape(&host)),
        });
        [question, code_block("", &visible(&exactly))].into_iter().chain(lasting).collect::<Vec<_>>().join("\n\n")
    }

    pub fn deed(self, deed: &Deed) -> String {
        let brief = |text: &str| escape(&text::clip(&visible(text).replace('\n', " "), 60));
        match deed {
            Deed::Command { order, .. } => brief(&order.arguments().command),
            Deed::OnNode(call) => brief(&format!("{}: {}", call.node, call.command)),
            Deed::Visit { host, .. } => brief(host),
            Deed::Configure { .. } => self.change_to("pinchbot.json"),
            Deed::Restart => self.pick("a restart", "重启").into(),
            Deed::Update(_) => self.pick("an update", "更新").into(),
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
