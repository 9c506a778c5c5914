//! What a report says of a model that is failing.

use pinchbot_base::clock::Tz;
use pinchbot_common::markdown::escape;
use pinchbot_store::{ModelOutage, OutageCause};

use super::{Language, plain};

notices! {
    area = "outages";

    outage_at(time: &str, what: &str);
    outage_in_short();
    outage_without_detail(model: &str, diagnosis: &str);

    model_is_down();
    model_is_rate_limited();
}

impl Language {
    /// For the owner alone, since it has the provider's words.
    pub fn outage(self, outage: &ModelOutage, zone: Tz) -> String {
        let diagnosis = match outage.cause {
            OutageCause::Down => self.model_is_down(),
            OutageCause::RateLimited => self.model_is_rate_limited(),
            OutageCause::NoCredit => self.model_no_credit(),
            OutageCause::BadKey => self.model_bad_key(),
            OutageCause::NoSuchModel => self.model_not_on_offer(),
            OutageCause::WrongRegion => self.model_wrong_region(),
            OutageCause::Untrusted => self.model_untrusted(),
        };
        let model = escape(&outage.model);
        let what = if outage.detail.is_empty() {
            self.outage_without_detail(&model, &diagnosis)
        } else {
            self.it_said(&model, &diagnosis, &plain(&outage.detail))
        };
        self.outage_at(&escape(&self.date_and_time(outage.failed_at.with_timezone(&zone))), &what)
    }
}
