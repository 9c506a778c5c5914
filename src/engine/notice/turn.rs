//! What a turn says about itself: limits, failures, and changes to the workspace.

use pinchbot_common::markdown::escape;
use pinchbot_model::{Failure, FailureClass};
use pinchbot_store::Budget;
use pinchbot_workspace::LoadProblem;

use super::{Language, Name, plain};

notices! {
    area = "turn";

    queue_full(max: u32);
    too_fast(max: usize);
    too_many_steps(max: u32);
    going_in_circles();
    calls_cut_short();
    cut_short();
    parked();
    no_answer();
    it_said(model: &str, diagnosis: &str, detail: &str);
    file_cut(name: &str);
    file_unreadable(name: &str, why: &str);
    room_memory_refused();
    history_refused();
    changed_itself(file: &str, revision: i64);
    renamed(name: &str, revision: i64);
    wakes_on(words: &str);
    compacted(before: usize, after: usize);
    job_paused(id: i64, failures: usize, why: &str);
    reminder_is_late(due: &str);
    private_reminder_refused();
    heartbeat_failed(why: &str);
    listening_rests();
    timed_out();
    nothing_to_compact();
    not_compacted();
    tokens_used(input: u64, cached: u64, output: u64);

    speaker_user();
    speaker_me();

    guest_budget_spent();
    chat_budget_spent();
    unattended_budget_spent();
    owner_budget_spent();
    guests_refused(chat: &str, key: &str);

    model_bad_key();
    model_no_credit();
    model_overflow();
    model_out_of_reach();
    model_output_limit();
    model_gave_nothing();
}

impl Language {
    pub fn budget_spent(self, budget: Budget) -> String {
        match budget {
            Budget::Guest => self.guest_budget_spent(),
            Budget::Group | Budget::Rooms => self.chat_budget_spent(),
            Budget::Unattended => self.unattended_budget_spent(),
            Budget::Owner => self.owner_budget_spent(),
        }
    }

    pub fn budget_spent_in(self, budget: Budget, chat: &Name) -> String {
        self.guests_refused(&self.name_with_id(chat), if budget == Budget::Group { "group" } else { "rooms" })
    }

    pub fn model_failed(self, failure: &Failure) -> String {
        let diagnosis = match failure.class {
            FailureClass::BadKey => self.model_bad_key(),
            FailureClass::NoCredit => self.model_no_credit(),
            FailureClass::Overflow => self.model_overflow(),
            FailureClass::RateLimited(_) | FailureClass::Unavailable => self.model_out_of_reach(),
            FailureClass::OutputLimit => self.model_output_limit(),
            FailureClass::NoSuchModel => self.model_not_on_offer(),
            FailureClass::WrongRegion => self.model_wrong_region(),
            FailureClass::Untrusted => self.model_untrusted(),
            FailureClass::Empty | FailureClass::BadCall | FailureClass::Other => self.model_gave_nothing(),
        };
        self.it_said(&escape(&failure.model), &diagnosis, &plain(&failure.detail))
    }

    pub fn file_trouble(self, name: &str, trouble: &LoadProblem) -> String {
        match trouble {
            LoadProblem::Cut => self.file_cut(name),
            LoadProblem::Unreadable(why) => self.file_unreadable(name, &plain(&self.reason(why))),
        }
    }
}
