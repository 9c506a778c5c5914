//! `/privacy` and `/forget me`.

notices! {
    area = "privacy";

    privacy_of_own_chat();
    privacy_of_record(days: u16, messages: u32);
    privacy_of_notes();
    privacy_of_files(days: u16);
    privacy_read_by_no_room();
    privacy_read_by_owner();
    privacy_read_by_members();
    privacy_read_by_server();
    privacy_of_models(providers: &str);
    privacy_of_speech(providers: &str);
    privacy_of_search(providers: &str);
    privacy_forget();
    privacy_forget_me();

    person_forgotten();
    person_not_forgotten(why: &str);
}
