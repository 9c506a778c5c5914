//! Drives the real binary against the fakes, a file for each subject.
//!
//! No test sleeps. That something did not happen is shown by a later turn, which could only come after it.
#![allow(clippy::unwrap_used, reason = "a helper that cannot go on should fail its test")]

#[path = "../harness/mod.rs"]
mod harness;
mod support;

mod agents;
mod always_on;
mod approvals;
mod backups;
mod bindings;
mod budgets;
mod bursts;
mod chaos;
mod commands;
mod compaction;
mod configuring;
mod connections;
mod console;
mod context;
mod crashes;
mod databases;
mod docs;
mod doctor;
mod edits;
mod files_in;
mod files_out;
mod floods;
mod forgetting;
mod health;
mod heartbeats;
mod hooks;
mod importing;
mod importing_access;
mod importing_chats;
mod importing_local;
mod importing_state;
mod jams;
mod jobs;
mod languages;
mod lifecycle;
mod limits;
mod listening;
mod local_models;
mod locks;
mod memory;
mod menus;
mod message_tool;
mod names;
mod nodes;
mod onboarding;
mod operating;
mod outages;
mod own_threads;
mod people;
mod platforms;
mod polls;
mod preferences;
mod presence;
mod privacy;
mod private_reports;
mod prompt;
mod protocols;
mod providers;
mod questions;
mod queues;
mod reading;
mod record;
mod reference;
mod refusals;
mod released;
mod replies;
mod resets;
mod restarts;
mod retention;
mod revisions;
mod room_files;
mod room_memory;
mod rooms;
mod sandbox;
mod search;
mod secrets;
mod seeing;
mod service;
mod sessions;
mod settings;
mod skills;
mod speech;
mod spending;
mod streaming;
mod subagents;
mod support_table;
mod terminal;
mod threads;
mod tls;
mod tools;
mod waking;
mod whole_text;
mod why;
mod workspace;

#[path = "../real_model/mod.rs"]
mod real_model;
#[path = "../real_model/speech.rs"]
mod real_speech;
