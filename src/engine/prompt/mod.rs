//! The system prompt. It holds only what is true for a whole session and only trusted fields, so it caches, and no
//! one in a chat can write to it but for an admin's quoted rules.

pub(crate) mod rules;
mod sections;
#[cfg(test)]
mod tests;

use pinchbot_base::hash;
use pinchbot_model::{ToolSpec, estimate_tokens};
use pinchbot_workspace::{Injected, LoadProblem, Mode, SizeLimits, skills::Index};

use self::sections::Sections;
use crate::{
    agent::Models,
    config::Settings,
    context::TurnContext,
    media::Speech,
    tools::{self, Toolset},
};

/// The system prompt and the tools of a turn, with their sizes.
pub struct Prompt {
    pub system: String,
    pub tools: Vec<ToolSpec>,
    pub parts: Vec<Part>,
    /// Each file that was cut or left out.
    pub troubles: Vec<(String, LoadProblem)>,
    pub skills_left_out: usize,
    /// The tokens that the system prompt and the tools take.
    pub tokens: usize,
    /// The tokens that are left for the history, once an answer has its share.
    pub history_allowance: usize,
}

/// One section or file of the system prompt.
pub struct Part {
    pub name: String,
    pub is_file: bool,
    pub bytes: usize,
    pub tokens: usize,
}

impl Prompt {
    pub fn build(
        context: &TurnContext,
        tools: &Toolset,
        settings: &Settings,
        models: &Models,
        speech: &Speech,
    ) -> Self {
        let mut prompt = Self {
            system: String::new(),
            tools: tools.specs(context),
            parts: Vec::new(),
            troubles: Vec::new(),
            skills_left_out: 0,
            tokens: 0,
            history_allowance: 0,
        };
        let files = files(context, settings);
        let skills = skills(context, tools, settings);
        prompt.skills_left_out = skills.as_ref().map_or(0, |index| index.left_out);

        let sections = Sections { context, tools, settings, models, speech };
        prompt.add_sections(sections.before_files(&files, skills.as_ref()));
        for Injected { name, text, trouble } in files {
            prompt.add(&name, true, &["<file name=\"", &name, "\">\n", &text, "\n</file>"]);
            prompt.troubles.extend(trouble.map(|trouble| (name, trouble)));
        }
        // What differs from room to room comes last, so that they all share the prefix before it.
        prompt.add_sections(sections.after_files());

        let window = context.window;
        let floor = settings.agents.defaults.compaction.reserve_tokens_floor;
        prompt.tokens += prompt.tools.iter().map(ToolSpec::tokens).sum::<usize>();
        let reserve = context.models.primary().max_output().max(floor).min(window / 4);
        prompt.history_allowance = window.saturating_sub(prompt.tokens + reserve);
        prompt
    }

    /// The name of each file in it, and the text as the model is shown it.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        let mut rest = self.system.as_str();
        self.parts.iter().filter_map(move |part| {
            let text;
            (text, rest) = rest.split_at_checked(part.bytes)?;
            part.is_file.then_some((part.name.as_str(), text))
        })
    }

    pub fn fingerprint(&self) -> i64 {
        let tools: Vec<_> = self.tools.iter().map(|it| (&it.name, &it.description, it.parameters.as_str())).collect();
        hash::of((&self.system, tools))
    }

    fn add_sections(&mut self, sections: Vec<(&str, Option<String>)>) {
        for (name, text) in sections {
            text.iter().for_each(|text| self.add(name, false, &[text]));
        }
    }

    fn add(&mut self, name: &str, is_file: bool, pieces: &[&str]) {
        let before = self.system.len();
        self.system.push_str(if before == 0 { "" } else { "\n\n" });
        self.system.extend(pieces.iter().copied());
        let tokens = pieces.iter().map(|piece| estimate_tokens(piece)).sum();
        self.parts.push(Part { name: name.to_owned(), is_file, bytes: self.system.len() - before, tokens });
        self.tokens += tokens;
    }
}

/// Within the configured limits, and within a share of the model's window.
fn files(context: &TurnContext, settings: &Settings) -> Vec<Injected> {
    let defaults = &settings.agents.defaults;
    let max_tokens = if context.is_small() { context.window / 4 } else { context.window / 5 * 2 };
    let mut limits = SizeLimits { each: defaults.bootstrap_max_chars, total: defaults.bootstrap_total_max_chars };
    loop {
        let files = context.files().for_prompt(context.mode, limits);
        let tokens: usize = files.iter().map(|file| estimate_tokens(&file.text)).sum();
        if tokens <= max_tokens || limits.total == 0 {
            return files;
        }
        let characters: usize = files.iter().map(|file| file.text.chars().count()).sum();
        limits.total = characters.min(limits.total) * max_tokens / tokens;
    }
}

fn skills(context: &TurnContext, tools: &Toolset, settings: &Settings) -> Option<Index> {
    if context.mode != Mode::Full || !tools.has(&tools::READ) {
        return None;
    }
    let max_characters = settings.skills.limits.max_skills_prompt_chars.min(context.window / 4);
    context.agent.skills.skill_set().index(context.skills(), max_characters)
}
