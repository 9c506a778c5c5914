//! What is said of the events that webhooks bring.

notices! {
    area = "webhooks";

    from_webhook(name: &str);
    webhook_unanswered(name: &str);
    webhook_has_no_chat(name: &str);
}
