//! Claiming, pairing, allowing and approving.

use pinchbot_base::text;
use pinchbot_common::{
    Body, Untrusted,
    markdown::{code_block, escape},
};
use pinchbot_store::{Approval, OutboundMessage, Outcome, Request};

use super::{Language, actions::visible, plain};

notices! {
    area = "access";

    claimed();
    pairing_code(code: &str, person: &str);
    claim_hint();
    paired();
    grant_usage();
    room_allowed();
    room_denied();
    server_allowed();
    server_denied();
    id_allowed(id: &str);
    id_allowed_in_groups(id: &str);
    id_denied(id: &str);
    off_in_config(setting: &str);
    owner_stays();
    only_in_private();

    yes_button();
    no_button();
    no_such_code();
    too_many_requests();
    ask_about_person(who: &str);
    ask_about_room(room: &str);
    ask_about_edit(change: &str);
    ask_about_tasks(change: &str);
    lapsed(what: &str);
    answered_before(outcome: &str);
    how_to_reverse(id: &str);
    ask_about_relay(what: &str);
    message_for(chat: &str);
    how_to_answer(code: &str);
    change_to(file: &str);
    allowed(what: &str);
    denied(what: &str);
    could_not(what: &str, why: &str);
    nothing_to_approve();
    how_to_approve();

    named_with_id(name: &str, id: &str);
}

impl Language {
    pub fn question(self, approval: &Approval) -> String {
        let subject = self.subject(&approval.request);
        let question = match &approval.request {
            Request::Pair { .. } => self.ask_about_person(&subject),
            Request::Room { .. } => self.ask_about_room(&subject),
            Request::Relay { text, .. } => {
                format!("{}\n\n{}", self.ask_about_relay(&subject), code_block("", &visible(text)))
            }
            Request::Send { outbound, .. } => {
                format!("{}\n\n{}", self.ask_about_relay(&subject), code_block("", &visible(&in_full(outbound))))
            }
            Request::Action { action, session, .. } => {
                let room = Some(session).filter(|it| !it.is_private()).map(|it| it.as_str());
                self.ask_about_action(action, room, &approval.code)
            }
            Request::Edit { edits, is_private, .. } => {
                let question = if *is_private { self.ask_about_tasks(&subject) } else { self.ask_about_edit(&subject) };
                let diffs: Vec<_> = edits.iter().map(|edit| code_block("diff", &visible(&edit.diff()))).collect();
                format!("{question}\n\n{}", diffs.join("\n\n"))
            }
        };
        format!("{question}\n\n{}", self.how_to_answer(&approval.code))
    }

    pub fn settled(self, approval: &Approval) -> String {
        let subject = self.subject(&approval.request);
        match &approval.outcome {
            Some(Outcome::Failed(_)) if matches!(approval.request, Request::Action { .. }) => self.too_late(&subject),
            Some(Outcome::Failed(why)) => self.could_not(&subject, &plain(why)),
            Some(Outcome::Approved | Outcome::Begun(_)) => self.allowed(&subject),
            Some(Outcome::Lapsed) => self.lapsed(&subject),
            Some(Outcome::Denied) | None => self.denied(&subject),
        }
    }

    /// For an answer that came after the request was closed.
    pub fn settled_before(self, approval: &Approval) -> String {
        if approval.outcome == Some(Outcome::Lapsed) {
            return self.settled(approval);
        }
        let notice = self.answered_before(&self.settled(approval));
        match &approval.request {
            Request::Pair { person, .. } => format!("{notice} {}", self.how_to_reverse(person.as_str())),
            Request::Room { chat, .. } => format!("{notice} {}", self.how_to_reverse(chat.as_str())),
            _ => notice,
        }
    }

    pub fn open_approvals(self, open: &[Approval]) -> String {
        let list: String = open.iter().map(|it| format!("\n- `{}` {}", it.code, self.subject(&it.request))).collect();
        if open.is_empty() { self.nothing_to_approve() } else { format!("{}\n{list}", self.how_to_approve()) }
    }

    fn subject(self, request: &Request) -> String {
        let quoted = |name: &Untrusted| format!("“{}”", escape(&text::clip(name.as_typed(), 64)));
        match request {
            Request::Pair { person, name, .. } => self.named_with_id(&quoted(name), person.as_str()),
            Request::Room { chat, title } => self.named_with_id(&quoted(title), chat.as_str()),
            Request::Relay { target, .. } => self.message_for(target.session.as_str()),
            Request::Send { account, recipient, .. } => self.message_for(&format!("{account} {recipient}")),
            Request::Action { action, .. } => self.action(action),
            Request::Edit { edits, .. } => {
                let paths: Vec<_> = edits.iter().map(|edit| edit.path.to_string_lossy()).collect();
                self.change_to(&escape(&paths.join(", ")))
            }
        }
    }
}

fn in_full(outbound: &OutboundMessage) -> String {
    let enclosures = outbound.enclosures.iter().map(|body| match body {
        Body::Text(part) => part.markup.clone(),
        Body::File { name, .. } => format!("📎 {name}"),
        Body::Poll { question, options, .. } => format!("📊 {question}\n- {}", options.join("\n- ")),
    });
    let buttons = outbound.buttons.iter().flatten().map(|button| format!("[{}] {}", button.label, button.data));
    let lines: Vec<_> = [outbound.markdown.clone()].into_iter().chain(enclosures).chain(buttons).collect();
    lines.join("\n").trim().to_owned()
}
