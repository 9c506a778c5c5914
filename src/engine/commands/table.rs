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
    purpose: fn(Language) -> String,
}

macro_rules! commands {
    ($($command:ident $names:tt $choices:tt $who:ident $purpose:ident;)*) => {
        /// A chat command that is built in.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Command { $($command),* }

        pub const COMMANDS: &[Spec] = &[$(
            Spec { command: Command::$command, names: &$names, choices: &$choices, who: Who::$who, purpose: Language::$purpose }
        ),*];
    };
}

commands! {
    Start ["start"] [] Anyone purpose_start;
    Help ["help", "commands"] [] Anyone purpose_help;
    New ["new", "reset"] ["MODEL", "TEXT"] Manager purpose_new;
    Stop ["stop"] [] Anyone purpose_stop;
    CatchUp ["catchup"] ["PERIOD"] Anyone purpose_catch_up;
    Status ["status"] [] Anyone purpose_status;
    Context ["context"] ["list", "detail"] Anyone purpose_context;
    Compact ["compact"] ["FOCUS"] Manager purpose_compact;
    Model ["model"] ["NAME", "NUMBER", "default"] ManagerToChange purpose_model;
    Models ["models"] [] Anyone purpose_models;
    Think ["think", "t", "thinking"] ["off", "minimal", "low", "medium", "high", "xhigh", "default"] ManagerToChange purpose_think;
    Reasoning ["reasoning"] ["on", "off"] ManagerToChange purpose_reasoning;
    Verbose ["verbose", "v"] ["on", "full", "off"] ManagerToChange purpose_verbose;
    Usage ["usage"] ["cost", "tokens", "full", "off"] ManagerToChange purpose_usage;
    Queue ["queue"] ["collect", "followup", "steer", "interrupt", "default"] ManagerToChange purpose_queue;
    Activation ["activation"] ["mention", "listen", "always"] ManagerToChange purpose_activation;
    Rules ["rules"] ["TEXT", "server TEXT", "clear", "server clear"] ManagerToChange purpose_rules;
    Welcome ["welcome"] ["TEXT", "on", "off"] ManagerToChange purpose_welcome;
    Skill ["skill"] ["NAME"] Anyone purpose_skill;
    Subagents ["subagents"] ["list", "stop N", "steer N TEXT"] Anyone purpose_subagents;
    Why ["why"] ["admins"] Anyone purpose_why;
    Whoami ["whoami", "id"] [] Anyone purpose_whoami;
    Privacy ["privacy"] [] Anyone purpose_privacy;
    Forget ["forget"] ["me", "yes"] Manager purpose_forget;
    Allow ["allow"] ["server", "ID"] BotsOwner purpose_allow;
    Deny ["deny"] ["server", "ID"] BotsOwner purpose_deny;
    Elevated ["elevated"] ["on", "off"] BotsOwner purpose_elevated;
    Marks ["marks"] ["clear PATH", "clear NUMBER", "clear all"] AnOwner purpose_marks;
    Approve ["approve"] ["CODE", "CODE task", "CODE always", "CODE deny"] AnOwner purpose_approve;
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

    /// A chat's own admins may use it there too.
    pub fn is_for_admins(self) -> bool {
        use Command::{Activation, Allow, Deny, Forget, New, Rules, Welcome};
        matches!(self, New | Activation | Rules | Welcome | Forget | Allow | Deny)
    }

    /// The bot's owner can use it in a room that is not allowed.
    pub fn works_anywhere(self) -> bool {
        matches!(self, Self::Allow | Self::Deny | Self::Whoami | Self::Why)
    }
}

impl Spec {
    pub fn purpose(&self, language: Language) -> String {
        (self.purpose)(language)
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
                Who::ManagerToChange if spec.command.is_for_admins() => "Managers and admins, to change it",
                Who::Manager if spec.command.is_for_admins() => "Managers and admins",
                Who::BotsOwner if spec.command.is_for_admins() => "The owner, and admins for a person in their room",
                Who::Anyone => "Anyone",
                Who::ManagerToChange => "Managers, to change it",
                Who::Manager => "Managers",
                Who::AnOwner | Who::BotsOwner => "The owner",
            };
            format!(
                "| {} | {} | {} | {who} |\n",
                names.join(", "),
                spec.choices_in_code(),
                spec.purpose(Language::English)
            )
        };
        let table: String = COMMANDS.iter().map(row).collect();
        assert!(include_str!("../../../docs/commands.md").contains(&table), "docs/commands.md should hold:\n{table}");
    }
}
