//! `/help`, `/status`, `/context` and `/usage`. Each reports on its own chat's scope, so a room learns nothing private.

use anyhow::Result;
use chrono::Days;
use pinchbot_base::{
    scope::{Scope, SessionKey},
    text,
};
use pinchbot_common::markdown::code_block;
use pinchbot_store::Breakdown;
use pinchbot_workspace::skills::one_line;
use tokio::task::spawn_blocking;

use super::{COMMANDS, context_now, settings::word};
use crate::{
    app::Change,
    context::TurnContext,
    gate::{Gate, Incoming},
    history::History,
    names,
    notice::plain,
    prompt::Prompt,
    tools::Toolset,
};

async fn load_context(
    gate: &Gate<'_>,
    change: &mut Change<'_>,
    message: &Incoming<'_>,
) -> Result<(TurnContext, Prompt, History)> {
    let row = change.db.session(&message.session).await?;
    let context = TurnContext::new(gate, &message.envelope.trusted, &message.scope, row.preferences.clone())?;
    let tools = Toolset::new(&context, gate.settings, &change.app.kit, &change.app.kit.mcp.known());
    let prompt = Prompt::build(&context, &tools, gate.settings, gate.models, &change.app.speech);
    Ok((context, prompt, History::load(&change.db, &message.session, &row).await?))
}

pub(super) async fn help(gate: &Gate<'_>, change: &mut Change<'_>, message: &Incoming<'_>) -> Result<String> {
    let language = message.language;
    let standing = message.standing;
    let usable = COMMANDS.iter().filter(|spec| spec.who.includes(standing));
    let mut lines: Vec<_> = usable.map(|spec| format!("/{}: {}", spec.names[0], spec.purpose(language))).collect();
    if gate.lets_admins_act(&message.envelope.trusted) {
        let for_admins = COMMANDS.iter().filter(|spec| spec.command.is_for_admins() && !spec.who.includes(standing));
        let names: Vec<_> = for_admins.map(|spec| format!("/{}", spec.names[0])).collect();
        lines.extend((!names.is_empty()).then(|| format!("\n{}", language.help_for_admins(&names.join(", ")))));
    }

    let context = context_now(gate, change, message).await?;
    let skill_set = gate.agent.skills.skill_set();
    let skills = skill_set.eligible(context.skills()).filter_map(|skill| {
        Some(format!("/{}: {}", skill.command.as_ref()?, plain(&text::clip(&one_line(&skill.description), 60))))
    });
    let skills: Vec<_> = skills.collect();
    if !skills.is_empty() {
        lines.push(format!("\n{}", language.skills_heading()));
        lines.extend(skills);
    }
    Ok(lines.join("\n"))
}

pub(super) async fn status(gate: &Gate<'_>, change: &mut Change<'_>, message: &Incoming<'_>) -> Result<String> {
    let (context, prompt, history) = load_context(gate, change, message).await?;
    let language = message.language;
    let name = gate.persona.identity.name.as_deref().unwrap_or(&gate.agent.id);
    let mut lines = vec![
        format!("**{}** · Pinchbot {}", plain(name), env!("CARGO_PKG_VERSION")),
        language.status_model(context.models.primary().reference(), &word(context.thinking)),
        language.status_context(prompt.tokens + history.tokens(), context.window, history.messages().len()),
        language.status_queue(change.db.count_waiting(&message.session).await?, &word(context.queue_mode)),
        if message.scope == Scope::Private { language.status_private() } else { language.status_shared() },
    ];
    lines.extend(outage_lines(change, message, &context).await?);
    if message.scope == Scope::Private {
        lines.push(jobs_line(gate, change, message).await?);
    }
    lines.extend(prompt.troubles.iter().map(|(name, trouble)| language.file_trouble(name, trouble)));
    for (name, why) in spawn_blocking(move || context.files().unreadable_notes()).await? {
        if prompt.troubles.iter().all(|(known, _)| *known != name) {
            lines.push(language.file_unreadable(&name, &plain(&language.reason(&why))));
        }
    }
    if message.scope == Scope::Private {
        let troubles = change.app.kit.mcp.failures().into_iter().filter(|_| message.standing.owns_the_bot);
        lines.extend(troubles.map(|trouble| plain(&language.reason(&trouble))));
        let skill_set = gate.agent.skills.skill_set();
        lines.extend(
            skill_set
                .unreadable
                .iter()
                .map(|(path, why)| language.file_unreadable(&path.to_string_lossy(), &plain(&language.reason(why)))),
        );
    }
    lines.extend((prompt.skills_left_out > 0).then(|| language.skills_left_out(prompt.skills_left_out)));
    Ok(lines.join("\n"))
}

/// The cause is for the bot's owner, in private. Anyone else learns only that no model answers.
async fn outage_lines(change: &mut Change<'_>, message: &Incoming<'_>, context: &TurnContext) -> Result<Vec<String>> {
    let mut outages = change.app.health.models.outages(&change.db).await?;
    outages.retain(|outage| context.models.models().any(|model| model.reference() == outage.model));
    Ok(if message.scope == Scope::Private && message.standing.owns_the_bot {
        outages.iter().map(|outage| format!("⚠️ {}", message.language.outage(outage, context.zone))).collect()
    } else if outages.len() == context.models.models().count() {
        vec![format!("⚠️ {}", message.language.outage_in_short())]
    } else {
        Vec::new()
    })
}

/// It counts the rooms' jobs too, since the private chat can list and remove those.
async fn jobs_line(gate: &Gate<'_>, change: &mut Change<'_>, message: &Incoming<'_>) -> Result<String> {
    let [first, last] = SessionKey::bounds_of(&gate.agent.id);
    let all = change.db.count_jobs(&first, &last).await?;
    if all == 0 {
        return Ok(message.language.status_no_jobs());
    }
    let own = change.db.count_jobs(&message.session, &message.session).await?;
    let is_default = change.app.agents[0].id == gate.agent.id;
    let command = if is_default { "pinchbot cron".into() } else { format!("pinchbot cron --agent {}", gate.agent.id) };
    Ok(message.language.status_jobs(all, all - own, &command))
}

pub(super) async fn context_report(
    gate: &Gate<'_>,
    change: &mut Change<'_>,
    message: &Incoming<'_>,
    depth: &str,
) -> Result<String> {
    let (context, prompt, history) = load_context(gate, change, message).await?;
    let language = message.language;
    let (files, sections): (Vec<_>, Vec<_>) = prompt.parts.iter().partition(|part| part.is_file);
    let mut rows: Vec<(usize, String)> = Vec::new();
    let mut add = |group: String, members: Vec<(usize, String)>| {
        rows.push((members.iter().map(|(tokens, _)| tokens).sum(), group));
        if matches!(depth.to_lowercase().as_str(), "detail" | "json") {
            rows.extend(members.into_iter().map(|(tokens, name)| (tokens, format!("  {name}"))));
        }
    };
    add(language.context_instructions(), sections.iter().map(|part| (part.tokens, part.name.clone())).collect());
    add(language.context_tools(), prompt.tools.iter().map(|tool| (tool.tokens(), tool.name.to_string())).collect());
    for file in files {
        let is_troubled = prompt.troubles.iter().any(|(name, _)| *name == file.name);
        rows.push((file.tokens, if is_troubled { language.context_not_whole(&file.name) } else { file.name.clone() }));
    }
    rows.push((history.tokens(), language.context_conversation()));
    rows.push((prompt.history_allowance.saturating_sub(history.tokens()), language.context_free()));
    let table: Vec<_> = rows.iter().map(|(tokens, name)| format!("{tokens:>7}  {name}")).collect();
    Ok(format!("{}\n{}", language.context_heading(context.window), code_block("", &table.join("\n"))))
}

pub(super) async fn usage(gate: &Gate<'_>, change: &mut Change<'_>, message: &Incoming<'_>) -> Result<String> {
    let language = message.language;
    let today = change.app.today();
    let here = message.scope.first_session(&gate.agent.id);
    let mut chats = vec![(language.usage_here(), Some(&here))];
    if message.scope == Scope::Private && message.standing.owns_the_bot {
        chats.push((language.usage_everywhere(), None));
    }
    let mut lines = Vec::new();
    for (title, chat) in chats {
        lines.push(format!("**{title}**"));
        for (period, since) in [(language.usage_today(), today), (language.usage_month(), today - Days::new(29))] {
            lines.push(format!("{period}: {}", language.spent(&change.db.spent(since, chat).await?)));
        }
    }
    let everywhere = message.scope == Scope::Private && message.standing.owns_the_bot;
    let breakdowns = [
        (Breakdown::Model, language.usage_by_model()),
        (Breakdown::Cause, language.usage_by_cause()),
        (Breakdown::Chat, language.usage_by_chat()),
        (Breakdown::Person, language.usage_by_person()),
    ];
    let is_shown = |by: Breakdown| match by {
        Breakdown::Chat => everywhere,
        Breakdown::Person => message.standing.owns_the_bot,
        _ => true,
    };
    for (by, heading) in breakdowns.into_iter().filter(|(by, _)| is_shown(*by)) {
        let rows = change.db.spent_by(by, today, (!everywhere).then_some(&here)).await?;
        lines.extend((!rows.is_empty()).then(|| format!("**{heading}**")));
        for (key, spent) in rows.into_iter().take(5) {
            let name = match (by, names::in_usage(&change.db, by, &key).await?) {
                (Breakdown::Person, Some(person)) => language.name_with_id(&person),
                (_, Some(chat)) => language.name(&chat),
                (Breakdown::Cause, None) => language.usage_cause(&key),
                (_, None) => format!("`{key}`"),
            };
            lines.push(format!("{name}: {}", language.spent(&spent)));
        }
    }
    Ok(lines.join("\n"))
}
