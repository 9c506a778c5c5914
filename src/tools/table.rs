//! Every built-in tool, declared once.

use std::sync::LazyLock;

use pinchbot_host::{browser, shell, web};
use pinchbot_model::ToolSpec;

use super::{
    canvas, cron, edit, gateway, memory, message, patch,
    policy::{Reach, Subject},
    read, sessions, subagents, write,
};

macro_rules! tools {
    ($($tool:ident $group:literal $reach:ident $spec:path;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Tool { $($tool),* }

        impl Tool {
            /// Always offered in this order, since providers cache the prompt from its first byte.
            pub const ALL: &[Self] = &[$(Self::$tool),*];

            fn group(self) -> &'static str {
                match self { $(Self::$tool => $group),* }
            }

            fn reach(self) -> Reach {
                match self { $(Self::$tool => Reach::$reach),* }
            }

            fn make_spec(self) -> ToolSpec {
                match self { $(Self::$tool => $spec()),* }
            }
        }
    };
}

tools! {
    AgentsList "agents" Private subagents::agents_spec;
    ApplyPatch "fs" Everywhere patch::spec;
    Browser "ui" OnGrantInPrivate browser::spec;
    Canvas "ui" BotsOwner canvas::spec;
    Cron "automation" Everywhere cron::spec;
    Edit "fs" Everywhere edit::spec;
    Exec "runtime" OnGrant shell::spec;
    Gateway "automation" BotsOwner gateway::spec;
    MemoryGet "memory" Everywhere memory::get_spec;
    MemorySearch "memory" Everywhere memory::search_spec;
    Message "messaging" Everywhere message::spec;
    Nodes "nodes" BotsOwner shell::nodes::spec;
    Process "runtime" Everywhere shell::process::spec;
    Read "fs" Everywhere read::spec;
    SessionStatus "sessions" Private sessions::status_spec;
    SessionsHistory "sessions" Private sessions::history_spec;
    SessionsList "sessions" Private sessions::list_spec;
    SessionsSend "sessions" Private sessions::send_spec;
    SessionsSpawn "sessions" Everywhere subagents::spawn_spec;
    Subagents "sessions" Everywhere subagents::manage_spec;
    WebFetch "web" Everywhere web::fetch::spec;
    WebSearch "web" Everywhere web::search::spec;
    Write "fs" Everywhere write::spec;
}

static SPECS: LazyLock<Vec<(ToolSpec, usize)>> =
    LazyLock::new(|| Tool::ALL.iter().map(|tool| with_tokens(tool.make_spec())).collect());

/// With what it takes of a model's window.
pub(super) fn with_tokens(spec: ToolSpec) -> (ToolSpec, usize) {
    let tokens = spec.tokens();
    (spec, tokens)
}

impl Tool {
    pub fn spec(self) -> &'static ToolSpec {
        &SPECS[self as usize].0
    }

    pub fn name(self) -> &'static str {
        &self.spec().name
    }

    pub fn tokens(self) -> usize {
        SPECS[self as usize].1
    }

    pub fn subject(self) -> Subject<'static> {
        Subject { name: self.name(), group: self.group(), reach: self.reach() }
    }

    pub fn is_for_memory(self) -> bool {
        self.group() == "memory"
    }

    /// What a subagent is left with.
    pub fn is_for_work(self) -> bool {
        matches!(self.group(), "fs" | "runtime" | "web" | "ui")
    }

    pub fn is_for_sessions(self) -> bool {
        matches!(self.group(), "sessions" | "agents")
    }

    /// In tokens. In a smaller window it would cost more than it is worth.
    pub(super) fn min_window(self) -> usize {
        match self.group() {
            "sessions" | "agents" | "messaging" | "ui" => 16_000,
            "runtime" | "web" => 8000,
            _ => 0,
        }
    }

    pub(super) fn only_reads(self) -> bool {
        matches!(self.group(), "memory" | "web") || self == Self::Read
    }

    pub(super) fn may_take_long(self) -> bool {
        matches!(self.group(), "runtime" | "web" | "ui" | "nodes") && self != Self::Canvas
    }
}
