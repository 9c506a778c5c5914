//! What is said of a yes that covers more than one command: the rest of a task, or a skill's script.

notices! {
    area = "tasks";

    task_button();
    task_hint(code: &str);
    task_hint_online(code: &str);
    allowed_for_task(what: &str);
    always_script(code: &str, script: &str);
    always_script_online(code: &str, script: &str);
    only_this_time(what: &str);
}
