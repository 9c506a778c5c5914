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
    purpose_skill();
    purpose_subagents();
    purpose_why();
    purpose_whoami();
    purpose_forget();
    purpose_allow();
    purpose_deny();
    purpose_elevated();
    purpose_marks();
    purpose_approve();

    menu_choice();
    menu_text();
    menu_ask();
    menu_question();
    menu_ask_about();
}

/// The words that an adapter adds to a menu by itself. The English must be exactly the adapter's.
pub const MENU_WORDS: [fn(Language) -> String; 5] =
    [Language::menu_choice, Language::menu_text, Language::menu_ask, Language::menu_question, Language::menu_ask_about];
