//! A program that turns text into sound.

use std::{
    collections::BTreeMap,
    num::NonZeroU32,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use pinchbot_base::{home::Home, mask::is_public_variable};
use secrecy::SecretString;
use serde::Deserialize;

use super::command::{Scratch, Template, holds, read_file, without_placeholders};
use crate::{
    decode::{Kind, kind_of, kind_of_file},
    program::locate,
};

const TEXT: &str = "Text";
const PLACEHOLDERS: [&str; 4] = [TEXT, "OutputPath", "OutputDir", "OutputBase"];
const OUTPUT_NAME: &str = "speech";
const DEFAULT_MILLISECONDS: u32 = 120_000;

/// A program on this machine that speaks.
#[derive(Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct SpeakerConfig {
    /// A program on PATH, or a path, and perhaps its first arguments. No shell reads it.
    command: String,
    /// They may hold `{{OutputPath}}` and `{{Text}}`. Without the latter, the text is its standard input.
    args: Vec<String>,
    /// The extension of `{{OutputPath}}`.
    output_format: OutputFormat,
    /// For one answer.
    #[schemars(extend("default" = DEFAULT_MILLISECONDS))]
    timeout_ms: Option<NonZeroU32>,
    /// Where it works; by default a temporary folder.
    cwd: Option<PathBuf>,
    /// The command's variables.
    #[schemars(with = "BTreeMap<String, String>")]
    env: BTreeMap<String, SecretString>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
enum OutputFormat {
    #[default]
    Mp3,
    Opus,
    Wav,
}

impl SpeakerConfig {
    pub fn secrets(&self) -> impl Iterator<Item = &SecretString> {
        self.env.iter().filter(|(name, _)| !is_public_variable(name)).map(|(_, value)| value)
    }
}

/// A program that speaks.
#[derive(Debug)]
pub struct LocalSpeaker {
    template: Template,
    format: OutputFormat,
}

impl LocalSpeaker {
    pub fn new(config: &SpeakerConfig, home: &Home) -> Result<Self> {
        let words = shell_words::split(&config.command).context("the command cannot be read")?;
        let (program, first_args) = words.split_first().context("the command is missing")?;
        let template = Template {
            program: locate(program, home)?,
            args: [first_args, &config.args].concat(),
            env: config.env.clone(),
            cwd: config.cwd.as_deref().map(|cwd| home.resolve(cwd)).transpose()?,
            time_limit: Duration::from_millis(config.timeout_ms.map_or(DEFAULT_MILLISECONDS, NonZeroU32::get).into()),
        };
        template.ensure_only(&PLACEHOLDERS)?;
        ensure!(
            !may_run_the_text(program, &template.args),
            "{{{{Text}}}} must be an argument of its own, which no shell reads. Leave it out, and the text is the \
            command's standard input"
        );
        Ok(Self { template, format: config.output_format })
    }

    pub fn name(&self) -> &str {
        self.template.name()
    }

    /// Returns the sound file that the program writes, or else the sound that it prints.
    pub async fn speak(&self, text: &str) -> Result<Vec<u8>> {
        let scratch = Scratch::new()?;
        let extension = match self.format {
            OutputFormat::Mp3 => "mp3",
            OutputFormat::Opus => "opus",
            OutputFormat::Wav => "wav",
        };
        let line = text.replace(char::is_control, " ");
        let argument = as_argument(&line);
        let output = scratch.file(&format!("{OUTPUT_NAME}.{extension}"));
        let values = [&argument, &output, &scratch.folder(), OUTPUT_NAME];
        let input = if self.template.has(TEXT) { String::new() } else { format!("{line}\n") };
        let printed =
            self.template.run(&scratch, &Vec::from_iter(PLACEHOLDERS.into_iter().zip(values)), &input).await?;
        if let Some(written) = scratch.find(|path: &Path| kind_of_file(path).is_ok_and(is_sound))? {
            return read_file(&written).await;
        }
        ensure!(is_sound(kind_of(&printed)), "{} wrote no sound as WAV, MP3 or Ogg", self.name());
        Ok(printed)
    }
}

fn is_sound(kind: Kind) -> bool {
    matches!(kind, Kind::OggOpus | Kind::Audio)
}

/// A space in front keeps a text such as `-f notes` or `@notes` from being taken for an option or a file.
fn as_argument(text: &str) -> String {
    if text.starts_with(char::is_alphanumeric) { text.to_owned() } else { format!(" {text}") }
}

/// Whether the text would be a script or a part of one, as in `sh -c "say {{Text}}"`.
fn may_run_the_text(program: &str, args: &[String]) -> bool {
    let is_ssh = |word: &str| word.rsplit('/').next() == Some("ssh");
    let takes_a_script = |flag: &str| flag.starts_with('-') && !flag.starts_with("--") && flag.ends_with(['c', 'e']);
    let stands_alone = |argument: &str| {
        let rest = without_placeholders(argument);
        rest.is_empty() || (rest.starts_with("--") && rest.ends_with('=') && !rest.contains(' '))
    };
    let mut previous = program;
    // ssh gives all its arguments to a shell on the other machine.
    let mut is_remote = false;
    args.iter().any(|argument| {
        is_remote |= is_ssh(previous);
        let is_script = takes_a_script(std::mem::replace(&mut previous, argument));
        holds(argument, TEXT) && (is_remote || is_script || !stands_alone(argument))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_text_may_stand_only_where_no_shell_reads_it() {
        let cases = [
            ("say -o {{OutputPath}} {{Text}}", false),
            ("tts --text={{Text}}", false),
            (r#"sh -c 'say "$1"' sh {{Text}}"#, false),
            ("ssh mac say", false),
            ("sh -c 'say {{ text }}'", true),
            ("bash -lc {{Text}}", true),
            ("node -e {{Text}}", true),
            ("/usr/bin/ssh mac say {{Text}}", true),
        ];
        for (line, expected) in cases {
            let words = shell_words::split(line).unwrap();
            assert_eq!(may_run_the_text(&words[0], &words[1..]), expected, "{line}");
        }
    }
}
