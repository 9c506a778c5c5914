//! What goes with looks at chatter and private reminders, which no one is waiting for.

notices! {
    area = "unasked";

    look_put_off();
    reminder_from(room: &str);
}
