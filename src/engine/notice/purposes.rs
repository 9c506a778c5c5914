//! What each command is for, as `/help` and the platforms' menus say it. Discord takes 100 characters at most.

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
}
