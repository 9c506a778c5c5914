//! What the bot says itself about making pictures.

notices! {
    area = "pictures";

    ask_to_make_picture(models: &str);
    a_picture();
    replace_picture_model(day: &str);
    privacy_of_pictures(providers: &str);
}
