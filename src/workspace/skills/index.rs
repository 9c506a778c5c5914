//! The list of skills for the prompt. Every turn pays for it, so it holds names and descriptions and nothing else.

use pinchbot_base::text;

use super::{Offer, Skill, SkillSet};

pub(crate) const MAX_SKILLS: usize = 150;

/// A description that is cut shorter than this says nothing, so only the name is shown.
const MIN_CUT_LENGTH: usize = 16;

/// The list of skills that goes into a prompt.
#[derive(Debug, PartialEq, Eq)]
pub struct Index {
    /// A line `- name: description` for each skill. It is empty if not even one name fits.
    pub text: String,
    pub left_out: usize,
}

impl SkillSet {
    /// Builds the list for the prompt, or returns `None` if the model may use no skill.
    pub fn index(&self, offer: Offer, max_chars: usize) -> Option<Index> {
        let mut lines: Vec<Line> = self.eligible(offer).filter(|it| it.model_invocable).map(Line::new).collect();
        let offered = lines.len();
        if offered == 0 {
            return None;
        }

        // Skills from the folders of lowest priority are dropped first. The last line needs no line break after it.
        lines.sort_by_key(|line| line.skill.rank);
        let budget = max_chars.saturating_add(1);
        let mut used = 0;
        let fitting = lines.iter().take(MAX_SKILLS).take_while(|line| {
            used += line.width(0);
            used <= budget
        });
        lines.truncate(fitting.count());
        lines.sort_by_key(|line| &line.skill.name);

        let longest = lines.iter().map(|line| line.description_chars).max().unwrap_or_default();
        let cuts: Vec<usize> = (0..=longest).collect();
        let fits = |&cut: &usize| lines.iter().map(|line| line.width(cut)).sum::<usize>() <= budget;
        let cut = cuts.partition_point(fits).saturating_sub(1);
        let text = lines.iter().map(|line| line.render(cut)).collect::<Vec<_>>().join("\n");
        // `<` is replaced, so that no description can open or close a tag.
        let text = if text.contains('<') { text.replace('<', "‹") } else { text };
        Some(Index { text, left_out: offered - lines.len() })
    }
}

struct Line<'a> {
    skill: &'a Skill,
    name_chars: usize,
    description_chars: usize,
}

impl<'a> Line<'a> {
    fn new(skill: &'a Skill) -> Self {
        Self { skill, name_chars: skill.name.chars().count(), description_chars: skill.description.chars().count() }
    }

    /// How many characters of the description show, with the ellipsis, when none may have more than `cut`.
    fn shown(&self, cut: usize) -> Option<usize> {
        (cut >= self.description_chars.min(MIN_CUT_LENGTH)).then(|| self.description_chars.min(cut))
    }

    fn width(&self, cut: usize) -> usize {
        "- \n".len() + self.name_chars + self.shown(cut).map_or(0, |shown| ": ".len() + shown)
    }

    fn render(&self, cut: usize) -> String {
        let Skill { name, description, .. } = self.skill;
        match self.shown(cut) {
            None => format!("- {name}"),
            Some(shown) if shown == self.description_chars => format!("- {name}: {description}"),
            Some(shown) => format!("- {name}: {}", text::clip(description, shown - 1)),
        }
    }
}
