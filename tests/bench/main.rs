//! Times the real binary end to end against the fakes, and prints one Markdown table.
//!
//! `cargo bench --profile small -- WORD` runs the rows whose name contains the word. It needs Linux, for
//! `/proc`. The bot's home is in `$TMPDIR`, which must be a real disk for syncs to cost what they do in use.
//!
//! `PINCHBOT_TEST_POSTGRES` and `PINCHBOT_BIN` choose the database and the binary, as for the tests. Waking, rendering
//! and the bot's side of starting a command are timed inside this process, whatever the binary.
//!
//! Each row checks that the work was done, so that a fault cannot pass for speed.
#![allow(clippy::unwrap_used, reason = "a benchmark that cannot go on should stop")]

#[path = "../harness/mod.rs"]
mod harness;
#[path = "../e2e/importing_state.rs"]
mod importing_state;

mod approvals;
mod bill;
mod command_line;
mod commands;
mod console;
mod far_database;
mod files;
mod forgetting;
mod importing;
mod load;
mod long_used;
mod mcp;
mod measure;
mod nodes;
mod notes;
mod outside_text;
mod pictures;
mod process;
mod reading;
mod record;
mod scene;
mod schedule;
mod seed;
mod slow_disk;
mod soak;
mod table;
mod text;
mod turns;
mod upkeep;
mod watches;
mod webhooks;

use harness::Platform;
use pinchbot_fakes::model::Protocol;
use rustix::process::Signal;
use table::Table;

/// The fakes share one thread, so they take at most one core from the bot.
#[tokio::main(flavor = "current_thread")]
async fn main() {
    let table = Table::begin(std::env::args().skip(1).filter(|argument| !argument.starts_with("--")));

    table.row("A week's bill", async || bill::week("cache-ttl").await).await;
    table.row("A week's bill, with pruning off", async || bill::week("off").await).await;
    table.row("Restart until listening", process::restart).await;
    for protocol in Protocol::ALL {
        let api = protocol.api();
        for platform in Platform::ALL {
            table.row(&format!("A turn on {platform:?}, {api}"), async || turns::plain(platform, protocol).await).await;
        }
        table.row(&format!("A turn in `pinchbot chat`, {api}"), async || turns::in_terminal(protocol).await).await;
    }
    table.row("A turn on Telegram by webhook", turns::by_webhook).await;
    table.row("A webhook's event, until it is confirmed", webhooks::confirmed).await;
    table.row("A webhook's event, until its text is in the chat", async || webhooks::delivered(None).await).await;
    table
        .row("A webhook's event, until its prompt's answer", async || webhooks::delivered(Some("Judge it")).await)
        .await;
    table.row("A turn with a tool call", turns::with_tool_call).await;
    table.row("A turn with a call to an MCP server that is signed in to", mcp::call).await;
    table.row("A turn with an MCP call that renews its sign-in", mcp::call_with_renewal).await;
    table.row("Starting a sandboxed command", commands::start).await;
    table.row("A command that \"Allow for this task\" covers", approvals::in_task).await;
    table.sized("A turn with a skill's script that is always allowed", 1000, "files", approvals::script).await;
    table.sized("A note written after outside text", 50_000, "files", outside_text::write).await;
    table.sized("A command after outside text", 50_000, "files", outside_text::command).await;
    table.sized("A page read in a long session", 150_000, "tokens", outside_text::fetch).await;
    table.sized("A turn in a long session", 150_000, "tokens", turns::in_long_session).await;
    table.sized("A turn with a large workspace", 150_000, "characters", turns::with_large_workspace).await;
    let name = "Building the prompt, with a skill for every 1,000 characters";
    table.sized(name, 150_000, "characters", turns::with_large_workspace_and_skills).await;
    table.row("The upkeep of a full MEMORY.md, from the answer until its report", notes::upkeep).await;
    table.sized("Memory search by keyword", 3650, "notes", notes::by_keyword).await;
    table.sized("Memory search, hybrid", 3650, "notes", notes::hybrid).await;
    table.sized("Memory search after one edit", 3650, "notes", notes::after_an_edit).await;
    table.sized("Indexing, from the start until a memory search is answered", 3650, "notes", notes::indexing).await;
    let name = "Searching, reading and indexing the record, with a tenth of it in one room";
    table.sized(name, 2_000_000, "messages", record::search_and_index).await;
    table.sized("`/forget me`, for a twentieth of a room's record", 200_000, "messages", forgetting::one_member).await;
    table.sized("Deciding whether a message wakes the bot", 200, "characters", text::waking).await;
    table.sized("Parsing, splitting and rendering a reply", 100_000, "bytes", text::rendering).await;
    table.sized("A long Markdown reply, until its first part", 100_000, "bytes", turns::with_long_reply).await;
    table.sized("A turn in a long-used install", 1_000_000, "messages", long_used::turn).await;
    table.sized("Console pages in a long-used install", 1_000_000, "messages", console::pages).await;
    table.sized("Each command in a long-used install, p50", 1_000_000, "messages", command_line::each).await;
    table.sized("Taking in chatter", 100_000, "messages", load::chatter).await;
    table.sized("Turns waiting on a held model", 1000, "turns", load::waiting_turns).await;
    table.sized("Scheduler, from a job's time until its message", 100_000, "jobs", schedule::lateness).await;
    table.sized("Scheduler, idle", 100_000, "jobs", schedule::idle).await;
    table.row("A watch on a command, from its time until its change is sent", watches::command).await;
    table.row("A watch on a page of 20 KB, from its time until its change is sent", watches::page).await;
    table.row("A day of an unchanged watch", watches::unchanged_day).await;
    for (name, width) in [("An album", files::USUAL), ("An album to scale down", files::LARGE)] {
        table.sized(name, 10, "photos", async |photos| files::album(photos, width).await).await;
    }
    table.row("Making, editing, keeping and reading a picture", pictures::tools).await;
    table.sized("A file in and out", 20_000_000, "bytes", files::in_and_out).await;
    table.sized("Backup and restore", 200_000_000, "bytes", upkeep::backup_and_restore).await;
    table.sized("Deleting expired files", 50_000, "files", upkeep::expiry).await;
    table.sized("Importing from OpenClaw's files", 1000, "sessions", importing::from_files).await;
    table.sized("Importing from OpenClaw's database", 1000, "sessions", importing::from_tables).await;
    table.row("Throughput of three nodes and of one, with a slow model", nodes::throughput).await;
    for (name, signal) in [("SIGKILL", Signal::KILL), ("SIGSTOP", Signal::STOP)] {
        table.row(&format!("Takeover between nodes after {name}"), async || nodes::takeover(signal).await).await;
    }
    table.row("31 chats at once, with PostgreSQL 30 ms away", far_database::chats_at_once).await;
    table.row("Probes and typing, while syncs take 500 ms", slow_disk::probes_and_typing).await;
    table.row("Memory after a turn on each platform", process::memory).await;
    table.row("Idle on both platforms", process::idle).await;
    table.row("Memory in a soak", soak::memory).await;
}
