//! What became of a message, as plain text.

notices! {
    area = "why";

    why_delivered();
    why_sending();
    why_undelivered(why: &str);
    why_not_addressed();
    why_wake_on();
    why_bot();
    why_only_context();
    why_queued();
    why_parked();
    why_awaiting_approval();
    why_access_withdrawn();
    why_held_back();
    why_stopped();
    why_command();
    why_private_mark();
    why_private();
    why_set_aside();
    nothing_heard();

    why_outcome(outcome: &str);
    why_own_work();
}
