//! What the bot says itself in answer to a call from anywhere.

notices! {
    area = "calls";

    nothing_to_add();
    shortened_for_call();
    call_takes_no_file(name: &str);
}
