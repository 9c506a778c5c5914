//! Each command, declared once: for recognising it, for `/help` and a platform's menu, and for the manual.

use crate::{gate::Standing, notice::Language};

/// Who may use a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Who {
    Anyone,
    /// Anyone may ask what the setting is.
    ManagerToChange,
    /// An owner, someone in `commands.allowFrom`, or where that is not set a guest in their own direct chat.
    Manager,
    /// Of the bot, or of this agent.
    AnOwner,
    BotsOwner,
}

/// The declaration of one chat command.
pub struct Spec {
    pub command: Command,
    /// The first is the one shown.
    pub names: &'static [&'static str],
    /// The words that it takes, or in capitals what kind of text.
    pub choices: &'static [&'static str],
    pub who: Who,
    english: &'static str,
    chinese: &'static str,
}

macro_rules! commands {
    ($($command:ident $names:tt $choices:tt $who:ident $english:literal $chinese:literal;)*) => {
        /// A chat command that is built in.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Command { $($command),* }

        pub const COMMANDS: &[Spec] = &[$(
            Spec { command: Command::$command, names: &$names, choices: &$choices, who: Who::$who, english: $english, chinese: $chinese }
        ),*];
    };
}

commands! {
    Start ["start"] [] Anyone "Say hello" "打个招呼";
    Help ["help", "commands"] [] Anyone "List the commands" "列出命令";
    New ["new", "reset"] ["MODEL", "TEXT"] Manager "Start a fresh conversation" "开始新的对话";
    Stop ["stop"] [] Anyone "Stop the answer under way" "停止正在进行的回答";
    CatchUp ["catchup"] ["PERIOD"] Anyone "Sum up what you have missed" "总结你错过的消息";
    Status ["status"] [] Anyone "Show the model, the context and any trouble" "查看模型、上下文和异常";
    Context ["context"] ["list", "detail"] Anyone "Show where the model's window goes" "查看上下文窗口的用量";
    Compact ["compact"] ["FOCUS"] Manager "Summarise the conversation to make room" "把对话压缩成摘要";
    Model ["model"] ["NAME", "NUMBER", "default"] ManagerToChange "Choose the model" "选择模型";
    Models ["models"] [] Anyone "List the models" "列出模型";
    Think ["think", "t", "thinking"] ["off", "minimal", "low", "medium", "high", "xhigh", "default"] ManagerToChange
        "Set how hard the model thinks" "设置思考级别";
    Reasoning ["reasoning"] ["on", "off"] ManagerToChange "Show the model's reasoning" "显示模型的推理过程";
    Verbose ["verbose", "v"] ["on", "full", "off"] ManagerToChange "Show tool calls" "显示工具调用";
    Usage ["usage"] ["cost", "tokens", "full", "off"] ManagerToChange
        "Show what was used, or add it to each answer" "查看用量，或附在每条回答后";
    Queue ["queue"] ["collect", "followup", "steer", "interrupt", "default"] ManagerToChange
        "Set what a message does to a running turn" "设置新消息如何影响进行中的回答";
    Activation ["activation"] ["mention", "listen", "always"] ManagerToChange "Answer only when addressed, join in now and then, or always" "仅被提到时回答、偶尔插话，或总是回答";
    Skill ["skill"] ["NAME"] Anyone "Use a skill" "使用技能";
    Subagents ["subagents"] ["list", "stop N", "steer N TEXT"] Anyone "List, stop or steer subagents" "查看、停止或指挥子代理";
    Why ["why"] [] Anyone "Say what became of the latest messages" "说明最近的消息得到了怎样的处理";
    Whoami ["whoami", "id"] [] Anyone "Show your id and this chat's" "查看你和本聊天的 ID";
    Forget ["forget"] ["yes"] Manager "Erase this chat's history and memory" "删除本聊天的历史和记忆";
    Allow ["allow"] ["server", "ID"] BotsOwner "Let in this room, its server or a person" "允许本群、整个服务器或某个人";
    Deny ["deny"] ["server", "ID"] BotsOwner "Shut out this room, its server or a person" "屏蔽本群、整个服务器或某个人";
    Elevated ["elevated"] ["on", "off"] BotsOwner "Let the next command leave the sandbox, if you approve it" "经你批准后，让下一条命令离开沙箱";
    Marks ["marks"] ["clear PATH", "clear NUMBER", "clear all"] AnOwner
        "List or clear what was written after outside text" "查看或清除读过外部内容后写下的标记";
    Approve ["approve"] ["CODE", "CODE always", "CODE deny"] AnOwner "Answer or list requests that wait for you" "答复或查看等待你批准的请求";
}

impl Who {
    pub fn includes(self, sender: Standing) -> bool {
        match self {
            Self::Anyone => true,
            Self::Manager | Self::ManagerToChange => sender.manages_the_chat,
            Self::AnOwner => sender.is_an_owner(),
            Self::BotsOwner => sender.owns_the_bot,
        }
    }
}

/// Every name and alias.
pub fn names() -> Vec<&'static str> {
    COMMANDS.iter().flat_map(|spec| spec.names).copied().collect()
}

impl Command {
    pub fn named(name: &str) -> Option<Self> {
        COMMANDS.iter().find(|spec| spec.names.contains(&name)).map(|spec| spec.command)
    }

    pub fn spec(self) -> &'static Spec {
        &COMMANDS[self as usize]
    }

    pub fn is_a_setting(self) -> bool {
        matches!(self, Self::Model | Self::Think | Self::Reasoning | Self::Verbose | Self::Usage | Self::Queue)
    }

    /// The bot's owner can use it in a room that is not allowed.
    pub fn works_anywhere(self) -> bool {
        matches!(self, Self::Allow | Self::Deny | Self::Whoami | Self::Why)
    }
}

impl Spec {
    pub fn purpose(&self, language: Language) -> &'static str {
        language.pick(self.english, self.chinese)
    }

    pub fn choices_in_code(&self) -> String {
        self.choices.iter().map(|choice| format!("`{choice}`")).collect::<Vec<_>>().join(", ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_lists_every_command_as_it_is_declared() {
        let row = |spec: &Spec| {
            let names: Vec<_> = spec.names.iter().map(|name| format!("`/{name}`")).collect();
            let who = match spec.who {
                Who::Anyone => "Anyone",
                Who::ManagerToChange => "Managers, to change it",
                Who::Manager => "Managers",
                Who::AnOwner | Who::BotsOwner => "The owner",
            };
            format!("| {} | {} | {} | {who} |\n", names.join(", "), spec.choices_in_code(), spec.english)
        };
        let table: String = COMMANDS.iter().map(row).collect();
        assert!(include_str!("../../../docs/commands.md").contains(&table), "docs/commands.md should hold:\n{table}");
    }
}
