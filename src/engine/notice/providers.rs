//! What the bot says when a model's provider stops an answer, or cannot be used as it is set up.

use pinchbot_model::CutShort;

use super::Language;

notices! {
    area = "providers";

    stopped_by_provider();

    model_not_on_offer();
    model_wrong_region();
    model_untrusted();
}

impl Language {
    pub fn not_whole(self, why: CutShort) -> String {
        match why {
            CutShort::AtLimit => self.cut_short(),
            CutShort::ByProvider => self.stopped_by_provider(),
        }
    }
}
