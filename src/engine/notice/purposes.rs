//! What each command is for, as `/help` and the platforms' menus say it. Discord takes 100 characters at most.

use super::Language;

notices! {
    area = "purposes";

    purpose_start();
    purpose_help();
    purpose_new();
    purpose_stop();
    purpose_catch_up();
    purpose_status();
    purpose_context();
    purpose_compact();
    purpose_model();
    purpose_models();
    purpose_think();
    purpose_reasoning();
    purpose_verbose();
    purpose_usage();
    purpose_queue();
    purpose_activation();
    purpose_rules();
    purpose_welcome();
    purpose_skill();
    purpose_subagents();
    purpose_why();
    purpose_whoami();
    purpose_privacy();
    purpose_forget();
    purpose_allow();
    purpose_deny();
    purpose_elevated();
    purpose_marks();
    purpose_approve();

    // The words that an adapter adds to a menu by itself. The English must be exactly the adapter's.
    menu_choice();
    menu_text();
    menu_ask();
    menu_question();
    menu_ask_about();
}

impl Language {
    /// Each text of the menus, in English and in this language. The menus need every language, but only for a moment.
    pub fn menu_texts(self) -> impl Iterator<Item = (String, String)> {
        let texts_in = |language| AREA.format_once(language, DECLARED.iter().map(|(name, _)| *name));
        texts_in(Self::English).into_iter().zip(texts_in(self))
    }
}
