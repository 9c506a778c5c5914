//! Why a voice note was not transcribed or an answer not spoken, and what would mend that.

use pinchbot_model::{Failure, FailureClass};

use super::{Language, plain};

/// A failure to transcribe or to speak.
#[derive(Clone, Debug)]
pub struct SpeechFailure {
    /// The name of the model or program.
    pub service: String,
    /// It may name paths and quote the text, so it is for the owner alone.
    pub cause: String,
    pub remedy: Remedy,
}

/// What would mend a failure of speech.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    Wait,
    AddCredit,
    ReplaceKey,
    /// The provider has announced the model's end, for this day.
    ReplaceModel(&'static str),
    /// With the setting that names the service.
    CheckService(&'static str),
    /// With the setting that names the program.
    CheckProgram(&'static str),
}

impl SpeechFailure {
    pub fn of_service(failure: &Failure, setting: &'static str, shutdown: Option<&'static str>) -> Self {
        let remedy = match failure.class {
            class if class.is_temporary() => Remedy::Wait,
            FailureClass::NoCredit => Remedy::AddCredit,
            FailureClass::BadKey => Remedy::ReplaceKey,
            FailureClass::NoSuchModel | FailureClass::Other => {
                shutdown.map_or(Remedy::CheckService(setting), Remedy::ReplaceModel)
            }
            _ => Remedy::CheckService(setting),
        };
        Self { service: failure.model.clone(), cause: failure.to_string(), remedy }
    }

    pub fn of_program(name: &str, error: &anyhow::Error, setting: &'static str) -> Self {
        Self { service: name.to_owned(), cause: format!("{error:#}"), remedy: Remedy::CheckProgram(setting) }
    }
}

notices! {
    area = "speech";

    transcription_is_down();
    transcription_is_broken();
    try_later_or_type();
    owner_knows_so_type();
    how_to_set_up_hearing();
    voice_is_down();
    voice_is_broken();

    transcription_failed(explanation: &str);
    speaking_failed(explanation: &str);
    speech_cause(cause: &str, remedy: &str);

    speech_wait();
    speech_add_credit();
    speech_replace_key();
    speech_replace_model(day: &str);
    speech_check_service(setting: &str);
    speech_check_program(setting: &str);
}

impl Language {
    /// For anyone's eyes, as plain text.
    pub(super) fn why_not_transcribed(self, failure: &SpeechFailure) -> String {
        if failure.remedy == Remedy::Wait { self.transcription_is_down() } else { self.transcription_is_broken() }
    }

    pub fn remedy(self, remedy: Remedy) -> String {
        match remedy {
            Remedy::Wait => self.speech_wait(),
            Remedy::AddCredit => self.speech_add_credit(),
            Remedy::ReplaceKey => self.speech_replace_key(),
            Remedy::ReplaceModel(day) => self.speech_replace_model(day),
            Remedy::CheckService(setting) => self.speech_check_service(setting),
            Remedy::CheckProgram(setting) => self.speech_check_program(setting),
        }
    }

    /// The cause and the remedy, for the owner.
    pub fn explain_speech(self, failure: &SpeechFailure) -> String {
        self.speech_cause(&plain(failure.cause.trim_end_matches('.')), &self.remedy(failure.remedy))
    }
}
