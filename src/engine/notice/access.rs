//! Claiming, pairing, allowing and approving.

use pinchbot_common::{
    Body,
    markdown::{code_block, escape},
};
use pinchbot_store::{Approval, OutboundMessage, Outcome, Request};

use super::{Language, Name, actions::visible, plain};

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
    id_allowed(who: &str);
    id_allowed_in_groups(who: &str);
    id_denied(who: &str, id: &str);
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
    ask_about_rooms_file(room: &str, change: &str);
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
}

impl Language {
    /// `about` is what `names::in_request` finds.
    pub fn question(self, approval: &Approval, about: &Name) -> String {
        let subject = self.subject(&approval.request, about);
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
                let room = (!session.is_private() || action.other_room().is_some()).then(|| self.name_with_id(about));
                self.ask_about_action(action, room.as_deref(), &approval.code)
            }
            Request::Edit { edits, is_private, room, .. } => {
                let question = match room {
                    Some(_) => self.ask_about_rooms_file(&self.name_with_id(about), &subject),
                    None if *is_private => self.ask_about_tasks(&subject),
                    None => self.ask_about_edit(&subject),
                };
                let diffs: Vec<_> = edits.iter().map(|edit| code_block("diff", &visible(&edit.diff()))).collect();
                format!("{question}\n\n{}", diffs.join("\n\n"))
            }
        };
        format!("{question}\n\n{}", self.how_to_answer(&approval.code))
    }

    pub fn settled(self, approval: &Approval, about: &Name) -> String {
        let subject = self.subject(&approval.request, about);
        match &approval.outcome {
            Some(Outcome::Failed(_)) if matches!(approval.request, Request::Action { .. }) => self.too_late(&subject),
            Some(Outcome::Failed(why)) => self.could_not(&subject, &plain(&self.reason(why))),
            Some(Outcome::Approved | Outcome::Begun(_)) => self.allowed(&subject),
            Some(Outcome::ApprovedForTask) => self.allowed_for_task(&subject),
            Some(Outcome::Lapsed) => self.lapsed(&subject),
            Some(Outcome::Denied) | None => self.denied(&subject),
        }
    }

    /// For an answer that came after the request was closed.
    pub fn settled_before(self, approval: &Approval, about: &Name) -> String {
        if approval.outcome == Some(Outcome::Lapsed) {
            return self.settled(approval, about);
        }
        let notice = self.answered_before(&self.settled(approval, about));
        match &approval.request {
            Request::Pair { person, .. } => format!("{notice} {}", self.how_to_reverse(person.as_str())),
            Request::Room { chat, .. } => format!("{notice} {}", self.how_to_reverse(chat.as_str())),
            _ => notice,
        }
    }

    pub fn subject(self, request: &Request, about: &Name) -> String {
        match request {
            Request::Pair { .. } | Request::Room { .. } => self.name_with_id(about),
            Request::Relay { .. } | Request::Send { .. } => self.message_for(&self.name_with_id(about)),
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
