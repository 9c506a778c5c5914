//! The list of skills for the prompt. Every turn pays for it, so it holds names and descriptions and nothing else.

use pinchbot_base::text;

use super::{Offer, Shelf, Skill};

pub const MAX_SKILLS: usize = 150;

/// Cut shorter than this, a description tells nothing, and the name stands alone.
const MIN_CUT_LENGTH: usize = 16;

/// The list of skills that goes into a prompt.
#[derive(Debug, PartialEq, Eq)]
pub struct Index {
    /// `- name: description` for each skill. Empty if there was no room for even one name.
    pub text: String,
    pub left_out: usize,
}

impl Shelf {
    /// `None` if the model may use no skill.
    pub fn index(&self, offer: Offer, max_chars: usize) -> Option<Index> {
        let mut lines: Vec<Line> = self.eligible(offer).filter(|it| it.model_invocable).map(Line::new).collect();
        let offered = lines.len();
        if offered == 0 {
            return None;
        }

        // The weakest folders give way first. The last line needs no break after it.
        lines.sort_by_key(|line| line.skill.rank);
        let room = max_chars.saturating_add(1);
        let mut used = 0;
        let fitting = lines.iter().take(MAX_SKILLS).take_while(|line| {
            used += line.width(0);
            used <= room
        });
        lines.truncate(fitting.count());
        lines.sort_by_key(|line| &line.skill.name);

        let longest = lines.iter().map(|line| line.description_chars).max().unwrap_or_default();
        let cuts: Vec<usize> = (0..=longest).collect();
        let fits = |&cut: &usize| lines.iter().map(|line| line.width(cut)).sum::<usize>() <= room;
        let cut = cuts.partition_point(fits).saturating_sub(1);
        let text = lines.iter().map(|line| line.render(cut)).collect::<Vec<_>>().join("\n");
        // So that no description can open or close a tag.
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
