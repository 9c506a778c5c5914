//! All that Pinchbot says in a chat in its own voice, as Markdown. What people typed is escaped on the way in.

use std::fmt::{self, Display, Formatter};

use pinchbot_common::{
    Trusted, Untrusted, UserId,
    markdown::{code_block, escape},
};

use crate::{
    gate::Command,
    model::{Class, Failure},
    secrets,
    store::{Approval, Outcome, Request},
    text,
    workspace::Identity,
};

pub enum Notice<'a> {
    /// A sentence from an adapter or the system.
    Plain(&'a str),

    Greeting(&'a Identity),
    Help {
        for_owner: bool,
    },
    Whoami {
        platform: &'a str,
        message: &'a Trusted,
    },
    Fresh,
    Stopped,
    NothingToStop,
    OnlyInPrivate,

    Claimed(&'a Identity),
    PairingCode {
        code: &'a str,
        person: &'a UserId,
        is_claimed: bool,
    },
    Paired,
    GrantUsage,
    PlaceDecided {
        is_server: bool,
        allow: bool,
    },
    IdDecided {
        id: &'a str,
        allow: bool,
        pairs: bool,
    },
    OffInConfig(&'static str),
    OwnerStays,

    Question(&'a Approval),
    YesButton,
    NoButton,
    Settled(&'a Approval),
    OpenApprovals(&'a [Approval]),
    NoSuchCode,
    TooManyRequests,

    QueueFull(u32),
    TooFast(usize),
    TooManySteps(u32),
    CutShort,
    Parked,
    /// For a room, which is not told why.
    NoAnswer,
    ModelFailed(&'a Failure),
    FileTrouble {
        name: &'a str,
        trouble: &'a str,
    },
}

impl Display for Notice<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Plain(sentence) => f.write_str(&plain(sentence)),

            Self::Greeting(Identity { greeting: Some(greeting), .. }) => f.write_str(greeting),
            Self::Greeting(Identity { name: Some(name), .. }) => write!(f, "Hello, I'm {}. How can I help?", escape(name)),
            Self::Greeting(_) => f.write_str("Hello. How can I help?"),
            Self::Help { for_owner } => Command::ALL
                .iter()
                .filter(|(command, _)| for_owner || !command.is_for_owner())
                .try_for_each(|(command, names)| writeln!(f, "/{}: {}", names[0], purpose(*command))),
            Self::Whoami { platform, message } => {
                write!(f, "You are `{platform}:{}`, in chat `{}`", message.sender.id, message.address.chat)?;
                message.address.thread.iter().try_for_each(|thread| write!(f, ", thread `{thread}`"))?;
                message.venue.server().iter().try_for_each(|server| write!(f, ", on server `{server}`"))?;
                f.write_str(".")
            }
            Self::Fresh => f.write_str("Starting afresh."),
            Self::Stopped => f.write_str("Stopped."),
            Self::NothingToStop => f.write_str("Nothing of yours is running."),
            Self::OnlyInPrivate => f.write_str("Send that to me in our direct chat."),

            Self::Claimed(identity) => write!(
                f,
                "You are now my owner. To use me in a group, add me and send /allow there.\n\n{}",
                Self::Greeting(identity)
            ),
            Self::PairingCode { code, person, is_claimed } => {
                write!(f, "I only talk to people whom my owner has let in. Your pairing code is `{code}`, ")?;
                write!(f, "good for an hour, and your id is `{person}`.")?;
                let hint = " If this bot is yours, send the claim code that it printed when it started.";
                f.write_str(if is_claimed { "" } else { hint })
            }
            Self::Paired => f.write_str("You're in. What would you like to say?"),
            Self::GrantUsage => f.write_str(
                "In a group, /allow admits everyone there and `/allow server` the whole server. `/allow ID` admits a \
                 person or room by its numeric id. /deny takes the same forms, or can be sent as a reply to someone.",
            ),
            Self::PlaceDecided { is_server, allow } => {
                let place = if is_server { "on this server" } else { "here" };
                write!(f, "{} {place} can talk to me now.", if allow { "Everyone" } else { "No one" })
            }
            Self::IdDecided { id, allow: false, .. } => write!(f, "`{id}` is shut out. `/allow {id}` undoes that."),
            Self::IdDecided { id, pairs: true, .. } => write!(f, "`{id}` is allowed."),
            Self::IdDecided { id, .. } => write!(f, "`{id}` is allowed. Direct chats still follow the config's dmPolicy."),
            Self::OffInConfig(setting) => write!(f, "The config keeps me out of here with `{setting}`."),
            Self::OwnerStays => f.write_str("That is your own id, and an owner is always let in."),

            Self::Question(Approval { request, code, .. }) => {
                match request {
                    Request::Pair { .. } => write!(f, "{} wants to talk to me. Let them in?", named(request)),
                    Request::Room { .. } => write!(f, "I'm staying silent in {}. May everyone there use me?", named(request)),
                    Request::Edit { edit, .. } => {
                        write!(f, "Groups can read this file. Make {}?\n\n{}", named(request), code_block("diff", &edit.diff()))
                    }
                }?;
                write!(f, "\n\n`/approve {code}` or `/approve {code} deny`")
            }
            Self::YesButton => f.write_str("Allow"),
            Self::NoButton => f.write_str("Deny"),
            Self::Settled(Approval { request, outcome, .. }) => match outcome {
                Some(Outcome::Failed(why)) => write!(f, "I could not make {}: {}.", named(request), plain(why)),
                Some(Outcome::Approved) => write!(f, "Allowed: {}.", named(request)),
                Some(Outcome::Denied) | None => write!(f, "Denied: {}.", named(request)),
            },
            Self::OpenApprovals([]) => f.write_str("Nothing is waiting for your approval."),
            Self::OpenApprovals(open) => {
                f.write_str("Answer with `/approve CODE` or `/approve CODE deny`:\n")?;
                open.iter().try_for_each(|it| write!(f, "\n- `{}` {}", it.code, named(&it.request)))
            }
            Self::NoSuchCode => f.write_str("That code is unknown or has expired."),
            Self::TooManyRequests => f.write_str(
                "Many people or groups are waiting to be let in, so I have stopped asking about more. /approve lists them.",
            ),

            Self::QueueFull(most) => write!(f, "{most} messages are waiting here, so I'm skipping new ones until I catch up."),
            Self::TooFast(most) => write!(f, "That is more than {most} requests in a minute. Please wait a little and ask again."),
            Self::TooManySteps(most) => write!(f, "I stopped after {most} steps without finishing. Tell me if I should go on."),
            Self::CutShort => f.write_str("*(Cut off at the model's limit for one answer.)*"),
            Self::Parked => f.write_str("I can't reach my model just now, but I'll keep trying and answer when it is back."),
            Self::NoAnswer => f.write_str("Sorry, I couldn't get an answer from my model."),
            Self::ModelFailed(failure) => {
                write!(f, "{} {}. It said: {}", escape(&failure.model), diagnosis(&failure.class), plain(&failure.detail))
            }
            Self::FileTrouble { name, trouble } => write!(f, "`{name}` {}.", plain(trouble)),
        }
    }
}

fn purpose(command: Command) -> &'static str {
    match command {
        Command::Start => "say hello",
        Command::Help => "list the commands",
        Command::Whoami => "show your id and this chat's",
        Command::New => "start a fresh conversation",
        Command::Stop => "stop the answer under way",
        Command::Allow => "let in this room, its server or a person",
        Command::Deny => "shut out this room, its server or a person",
        Command::Approve => "answer or list requests that wait for you",
    }
}

fn diagnosis(class: &Class) -> &'static str {
    match class {
        Class::BadKey => "refused the API key, so set a new one and restart me",
        Class::NoCredit => "is out of credit or over its spending limit",
        Class::Overflow => "cannot hold the prompt; set `agents.defaults.contextTokens` to the size of its window",
        Class::RateLimited(_) | Class::Unavailable => "stayed out of reach, so I have given up on that message",
        Class::Empty | Class::Other => "gave no answer; if that goes on, /new may help",
    }
}

/// Scrubbed first, since a secret with escapes in it would no longer be recognised.
fn plain(sentence: &str) -> String {
    escape(&secrets::scrub(sentence))
}

fn named(request: &Request) -> String {
    let quoted = |name: &Untrusted| format!("“{}”", escape(&text::clip(name.as_typed(), 64)));
    match request {
        Request::Pair { person, name, .. } => format!("{} (id `{person}`)", quoted(name)),
        Request::Room { chat, title } => format!("{} (id `{chat}`)", quoted(title)),
        Request::Edit { edit, .. } => format!("the change to {}", escape(&edit.path.to_string_lossy())),
    }
}
