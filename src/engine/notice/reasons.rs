//! Translates the reasons that adapters, the gate and the files give.
//!
//! These are written in English, and are stored and logged so. A reason is therefore recognised by its English words
//! when it is put into a notice. A test fails if the code no longer has those words.

use super::Language;

/// Stands for each variable, in a reason that is compared with a sentence.
const GAP: &str = "\0";

notices! {
    area = "reasons";

    reason_telegram_token_source();
    reason_discord_token_source();
    reason_privacy_mode(handle: &str);
    reason_content_intent();
    reason_removed();
    reason_blocked();
    reason_account_deleted();
    reason_group_deleted();
    reason_no_chat_started();
    reason_no_permission_in_chat();
    reason_no_permission_in_channel();
    reason_no_direct_messages();
    reason_thread_locked();
    reason_private_answer_late();
    reason_download_too_large(limit: &str);
    reason_file_gone();
    reason_no_link();
    reason_file_removed();
    reason_download_status(status: &str);
    reason_empty_upload();
    reason_too_large_for_telegram(size: &str, limit: &str);
    reason_too_large_for_server();
    reason_too_large_for_discord(limit: &str);
    reason_over_sending_limit(limit: &str);
    reason_empty();
    reason_holds_a_secret();
    reason_too_many_files(count: &str);
    reason_no_such_file();
    reason_file_expired();
    reason_outside_the_files();
    reason_a_link();
    reason_not_a_file();
    reason_file_too_large(limit: &str);
    reason_sender_denied();
    reason_sender_denied_since();
    reason_room_denied();
    reason_not_a_person();
    reason_stranger();
    reason_not_paired();
    reason_room_not_allowed();
    reason_servers_channels();
    reason_rooms_senders();
    reason_command_not_allowed();
    reason_mcp_server(name: &str, why: &str);
    reason_needs_admin_right(name: &str);
    reason_needs_member_permission(name: &str);
    reason_emoji_refused();
    reason_needs_discord_permission(name: &str);
    reason_no_access_to_channel();
    reason_role_too_low();
    reason_members_intent();
    reason_denied_by_an_admin();
    reason_not_an_admin();
    reason_not_a_server_admin();
    reason_rank_unknown();
    reason_not_in_the_server();
    reason_not_in_the_group();
    reason_is_an_admin();
    reason_may_not_call();
    reason_call_too_late();
    reason_a_call();
    reason_call_answer_refused(why: &str);
    reason_run_skipped();
    reason_run_over_limit();
    reason_job_not_let_in();
    reason_run_unanswered();
}

impl Language {
    /// As plain text. What is not known, such as a platform's own words, stays as it is.
    pub fn reason(self, english: &str) -> String {
        if self == Self::English {
            return english.to_owned();
        }
        let before_a_remark = || {
            let (reason, remark) = english.split_once(" (")?;
            Some(format!("{} ({remark}", self.translate(reason)?))
        };
        self.translate(english).or_else(before_a_remark).unwrap_or_else(|| english.to_owned())
    }

    fn translate(self, english: &str) -> Option<String> {
        DECLARED.iter().find_map(|(name, variables)| {
            let format = |language, values: Vec<&str>| {
                let arguments: Vec<_> = variables.iter().zip(values).map(|(name, it)| (*name, it.into())).collect();
                AREA.format(language, name, &arguments)
            };
            let pattern = format(Self::English, vec![GAP; variables.len()]);
            Some(format(self, fill_gaps(&pattern, english)?))
        })
    }
}

/// What the sentence has in each of the pattern's gaps, if it fits the pattern.
fn fill_gaps<'a>(pattern: &str, sentence: &'a str) -> Option<Vec<&'a str>> {
    let mut pieces = pattern.split(GAP);
    let mut rest = sentence.strip_prefix(pieces.next()?)?;
    let mut values = Vec::new();
    for piece in pieces {
        let (value, after) = if piece.is_empty() { (rest, "") } else { rest.split_once(piece)? };
        values.push(value);
        rest = after;
    }
    rest.is_empty().then_some(values)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_known_reason_is_translated_and_any_other_is_kept() {
        let cases = [
            ("the thread is locked", "el hilo está bloqueado"),
            ("the group was deleted (Forbidden: gone)", "el grupo fue eliminado (Forbidden: gone)"),
            (
                "the file has 60 MB, and Telegram takes at most 50 MB",
                "el archivo ocupa 60 MB, y Telegram acepta como máximo 50 MB",
            ),
            ("MCP server mail: exit: 1", "Servidor MCP mail: exit: 1"),
            ("the thread is locked forever", "the thread is locked forever"),
            ("", ""),
        ];
        for (english, expected) in cases {
            assert_eq!(Language::Spanish.reason(english), expected);
        }
    }
}
