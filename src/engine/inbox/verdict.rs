//! Puts the gate and the commands together, to say what a message gets. Nothing is stored or sent here.

use chrono::Utc;
use commands::{Command, Invocation};
use pinchbot_common::{Content, Envelope, Rank, SenderKind, Untrusted, Venue};
use pinchbot_store::{Arrival, LATE, MessageKind, MessageStatus, RecordedMessage, Task, Trigger};
use tracing::debug;

use crate::{
    app::BotTalk,
    commands::{self, Declined, Intent, TurnRequest},
    gate::{Admission, Incoming, NOT_AN_ALLOWED_ROOM},
    inbox::Gate,
    record,
};

/// A message with the verdict on it.
pub struct Judged<'e> {
    pub message: Incoming<'e>,
    pub verdict: Verdict,
    /// What the chat's record is to keep of it.
    pub recorded: Option<RecordedMessage>,
}

/// What a message gets.
#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Turn(Box<TurnRequest>),
    /// Code answers it at once. With the command's arguments.
    Command(Command, String),
    /// A command for admins, whose sender is told that they may not use it.
    Declined(Declined),
    /// It holds the claim code, so its sender becomes the owner.
    BecomesOwner,
    /// Its sender gets a pairing code.
    Stranger,
    /// The owner is asked whether to allow its room.
    UnknownRoom,
    /// It is kept as context for the next turn.
    Chatter,
    /// By this rule.
    Refused(&'static str),
}

pub fn judge<'e>(gate: &Gate<'_>, envelope: &'e Envelope) -> Judged<'e> {
    judge_with_rank(gate, envelope, None)
}

/// Whether it is a command whose verdict depends on what the platform says of its sender.
pub fn depends_on_rank(gate: &Gate<'_>, envelope: &Envelope) -> bool {
    let verdict_with = |rank| verdict(gate, &gate.classify_with_rank(envelope, rank));
    gate.lets_admins_act(&envelope.trusted) && verdict_with(None) != verdict_with(Some(Rank::ServerAdmin))
}

pub fn judge_with_rank<'e>(gate: &Gate<'_>, envelope: &'e Envelope, rank: Option<Rank>) -> Judged<'e> {
    let mut message = gate.classify_with_rank(envelope, rank);
    let verdict = verdict(gate, &message);
    if matches!(&verdict, Verdict::Turn(request) if request.task == Task::ForgetSender) {
        // It must not wait behind the room's other turns.
        message.session = message.session.chat().background(&format!("forget-{}", envelope.trusted.sender.id));
    }
    let judged = Judged { recorded: recorded(gate, &message, &verdict), verdict, message };
    let trusted = &envelope.trusted;
    debug!("{} message {} in {}: {}", gate.account.name, trusted.message, trusted.address.chat, judged.outcome());
    judged
}

fn verdict(gate: &Gate<'_>, message: &Incoming<'_>) -> Verdict {
    if message.envelope.trusted.venue == Venue::Anywhere {
        return verdict_on_call(gate, message);
    }
    if is_claim(gate, message.envelope) {
        return Verdict::BecomesOwner;
    }
    let invocation = commands::recognise(gate, message);
    if let Some(Invocation::BuiltIn(command, arguments)) = &invocation
        && message.standing.owns_the_bot
        && command.works_anywhere()
    {
        return Verdict::Command(*command, arguments.clone());
    }
    let admission = gate.admission(message, invocation.is_some());
    // Someone who has been shut out may still have their words erased.
    if let Some(Invocation::BuiltIn(command, arguments)) = &invocation
        && commands::asks_to_be_forgotten(*command, arguments, message)
        && matches!(admission, Admission::Admitted { takes_commands: true, .. } | Admission::Refused(_))
    {
        return Verdict::Turn(Box::new(TurnRequest::new(Task::ForgetSender)));
    }
    let (trigger, calls_for_an_answer, takes_commands) = match admission {
        Admission::Admitted { trigger, calls_for_an_answer, takes_commands } => {
            (trigger, calls_for_an_answer, takes_commands)
        }
        Admission::Chatter => return Verdict::Chatter,
        Admission::Stranger => return Verdict::Stranger,
        Admission::UnknownRoom => return Verdict::UnknownRoom,
        Admission::Refused(rule) => return Verdict::Refused(rule),
    };
    if let Some(invocation) = invocation.filter(|_| takes_commands) {
        return match commands::intent(gate, invocation, message, trigger) {
            Intent::Run(command, arguments) => Verdict::Command(command, arguments),
            Intent::Turn(request) => Verdict::Turn(Box::new(request)),
            Intent::Declined(why) => Verdict::Declined(why),
            Intent::NotAllowed => Verdict::Refused("the sender may not use that command"),
        };
    }
    if !calls_for_an_answer {
        return Verdict::Chatter;
    }
    turn_for(trigger)
}

/// A call gets a turn or nothing. No word in it is a command, and it makes no one a newcomer.
fn verdict_on_call(gate: &Gate<'_>, message: &Incoming<'_>) -> Verdict {
    let is_late = Utc::now() - message.envelope.trusted.sent_at > LATE;
    match gate.admission(message, false) {
        Admission::Refused(rule) => Verdict::Refused(rule),
        _ if is_late => Verdict::Refused("the call came too late to be answered"),
        _ => turn_for(Some(Trigger::Mention)),
    }
}

fn turn_for(trigger: Option<Trigger>) -> Verdict {
    Verdict::Turn(Box::new(TurnRequest::new(Task::Answer(trigger))))
}

/// Commands are left out, so that they answer no search. The words after `/new` are a message.
fn recorded(gate: &Gate<'_>, message: &Incoming<'_>, verdict: &Verdict) -> Option<RecordedMessage> {
    let heard = |envelope| record::heard(&gate.account.name, &message.session, envelope);
    match verdict {
        Verdict::Chatter => heard(message.envelope),
        Verdict::Turn(request) if record::is_a_message(&request.task) => {
            heard(reworded(message.envelope, request).as_ref().unwrap_or(message.envelope))
        }
        _ => None,
    }
}

/// The message without its commands. `None` if it had none.
pub fn reworded(envelope: &Envelope, request: &TurnRequest) -> Option<Envelope> {
    let content = Content { text: Untrusted::new(request.text.as_ref()?), ..envelope.content.clone() };
    Some(Envelope { trusted: envelope.trusted.clone(), content })
}

fn is_claim(gate: &Gate<'_>, envelope: &Envelope) -> bool {
    let is_code = |word: &str| word.eq_ignore_ascii_case(&gate.account.claim_code);
    envelope.trusted.venue == Venue::Direct
        && envelope.trusted.sender.kind == SenderKind::Person
        && gate.account.owners(gate.grants).is_empty()
        && envelope.content.text.as_typed().split(|c: char| !c.is_ascii_alphanumeric()).any(is_code)
}

impl<'e> Judged<'e> {
    /// Makes chatter of another bot's message once ours has answered bots often enough.
    pub fn limit_bot_talk(mut self, talk: &BotTalk) -> Self {
        if self.message.envelope.trusted.sender.kind != SenderKind::Bot {
            if self.status() != MessageStatus::NotAllowed {
                talk.reset(&self.message.scope);
            }
        } else if matches!(self.verdict, Verdict::Turn(_)) && !talk.admit(&self.message.scope) {
            self.verdict = Verdict::Chatter;
        }
        self
    }

    /// For chatter that has turned out to be meant for the bot.
    pub fn give_a_turn(&mut self, gate: &Gate<'_>, trigger: Option<Trigger>) {
        self.verdict = turn_for(trigger);
        self.recorded = recorded(gate, &self.message, &self.verdict);
    }

    /// It is stored, and nothing else happens.
    pub fn is_quiet(&self) -> bool {
        matches!(self.verdict, Verdict::Chatter | Verdict::Refused(_))
            && !self.may_mean_stop()
            && self.message.envelope.trusted.interaction.is_none()
    }

    pub fn is_for_a_turn(&self) -> bool {
        matches!(self.verdict, Verdict::Turn(..)) || self.may_mean_stop()
    }

    /// Whether it is a word such as "stop", which counts as `/stop` while its sender waits for an answer.
    pub fn may_mean_stop(&self) -> bool {
        if !self.message.envelope.trusted.form.is_message() {
            return false;
        }
        match &self.verdict {
            Verdict::Chatter => commands::is_stop_word(self.message.envelope, false),
            Verdict::Turn(request) if let Task::Answer(trigger) = request.task => {
                commands::is_stop_word(self.message.envelope, matches!(trigger, Some(Trigger::Mention | Trigger::Name)))
            }
            _ => false,
        }
    }

    /// For the log, which is to hold nothing that was typed.
    fn outcome(&self) -> &'static str {
        if let Verdict::Refused(rule) = self.verdict { rule } else { self.status().as_str() }
    }

    pub fn status(&self) -> MessageStatus {
        match self.verdict {
            Verdict::Turn(..) => MessageStatus::Waiting,
            Verdict::Command(..) | Verdict::BecomesOwner => MessageStatus::Command,
            Verdict::Chatter => MessageStatus::NotAddressed,
            Verdict::Stranger | Verdict::UnknownRoom | Verdict::Refused(_) | Verdict::Declined(_) => {
                MessageStatus::NotAllowed
            }
        }
    }

    pub fn arrival(&self) -> Arrival<'e> {
        let status = self.status();
        let rule = match &self.verdict {
            Verdict::Refused(rule) => rule,
            Verdict::Declined(why) => why.rule(),
            Verdict::Stranger => "dmPolicy: the sender is not paired",
            Verdict::UnknownRoom => NOT_AN_ALLOWED_ROOM,
            Verdict::Command(command, _) => command.spec().names[0],
            Verdict::BecomesOwner => "start",
            Verdict::Turn(_) | Verdict::Chatter => "",
        };
        Arrival {
            kind: MessageKind::Received,
            envelope: self.message.envelope,
            session: self.message.session.clone(),
            status,
            ticket: None,
            rule,
            // A word such as "stop" may have become a command since it was judged.
            recorded: self.recorded.clone().filter(|_| status != MessageStatus::Command),
        }
    }
}
