//! The answers to chat commands.

use pinchbot_common::{Trusted, markdown::escape};
use pinchbot_store::Spent;
use pinchbot_workspace::Identity;

use super::Language;

notices! {
    area = "commands";

    hello_from(name: &str);
    hello();
    fresh(model: &str);
    stopped();
    nothing_to_stop();
    no_subagents();
    subagents_usage();
    steered();
    not_a_command(name: &str);
    skills_heading();
    no_such_skill();

    setting_is(name: &str, value: &str);
    setting_usage(name: &str, value: &str, choices: &str);
    only_in_groups();
    models_heading();
    model_in_use(model: &str);
    models_are_listed_in_private(model: &str);
    model_not_allowed();
    model_not_listed();

    forget_room();
    forget_private();
    not_forgotten(why: &str);
    forgotten();

    status_model(model: &str, thinking: &str);
    status_context(used: usize, window: usize, messages: usize);
    status_queue(waiting: i64, mode: &str);
    status_no_jobs();
    status_jobs(all: i64, in_rooms: i64, command: &str);
    status_private();
    status_shared();
    skills_left_out(count: usize);
    context_heading(window: usize);

    usage_here();
    usage_everywhere();
    usage_today();
    usage_month();
    usage_calls(calls: u64);

    you_are(id: &str);
    in_chat(id: &str);
    in_thread(id: &str);
    on_server(id: &str);
    comma();
    full_stop();

    context_instructions();
    context_tools();
    context_not_whole(file: &str);
    context_conversation();
    context_free();

    usage_by_model();
    usage_by_cause();
    usage_by_chat();
    usage_cause(cause: &str);
}

impl Language {
    pub fn greeting(self, identity: &Identity) -> String {
        match identity {
            Identity { greeting: Some(greeting), .. } => greeting.clone(),
            Identity { name: Some(name), .. } => self.hello_from(&escape(name)),
            _ => self.hello(),
        }
    }

    pub fn whoami(self, platform: &str, message: &Trusted) -> String {
        let sender = format!("{platform}:{}", message.sender.id);
        let mut ids = vec![self.you_are(&sender), self.in_chat(message.address.chat.as_str())];
        ids.extend(message.address.thread.iter().map(|thread| self.in_thread(thread.as_str())));
        ids.extend(message.venue.server().map(|server| self.on_server(server.as_str())));
        ids.join(&self.comma()) + &self.full_stop()
    }

    pub fn spent(self, spent: &Spent) -> String {
        let cost = if spent.cost > 0.0 { format!(", ${:.4}", spent.cost) } else { String::new() };
        format!(
            "{}, {}{cost}",
            self.usage_calls(spent.calls),
            self.tokens_used(spent.input, spent.cached, spent.output)
        )
    }
}
