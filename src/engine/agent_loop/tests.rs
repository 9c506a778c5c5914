use std::collections::VecDeque;

use futures::executor::block_on;
use pinchbot_model::{Assistant, CutShort};

use super::*;

const LIMITS: Limits = Limits { model_calls: 40, tool_calls_per_step: 20 };

/// Keeps the steps in memory, and notes what happened in which order.
#[derive(Default)]
struct InMemory {
    history: History,
    progress: Progress,
    events: Vec<String>,
    refuses_to_save: bool,
}

impl TurnState for InMemory {
    type Error = &'static str;

    fn history(&mut self) -> &mut History {
        &mut self.history
    }

    fn progress(&mut self) -> &mut Progress {
        &mut self.progress
    }

    async fn save(&mut self) -> Result<(), Self::Error> {
        if self.refuses_to_save {
            return Err("stopped");
        }
        self.events.push("save".into());
        Ok(())
    }
}

/// Gives these completions in turn, and then says "done".
struct Scripted(VecDeque<Completion>);

impl Model<InMemory> for Scripted {
    async fn ask(&mut self, steps: &mut InMemory) -> Result<Result<Completion, Failure>, &'static str> {
        assert!(steps.history.open_calls().is_empty(), "a call has no result");
        steps.events.push("ask".into());
        Ok(Ok(self.0.pop_front().unwrap_or_else(|| completion("done", Vec::new()))))
    }
}

/// `read` only reads, `poll` is meant to be repeated, and any other changes something. Only `read` repeats its result.
struct Fakes;

impl Tools<InMemory> for Fakes {
    fn effect(&self, call: &ToolCall) -> Effect {
        match call.name.as_str() {
            "read" => Effect::Reads,
            "poll" => Effect::ChangesRepeatedly,
            _ => Effect::Changes,
        }
    }

    async fn run(&mut self, steps: &mut InMemory, calls: &[ToolCall]) -> Result<(), &'static str> {
        steps.events.push(calls.iter().map(|call| call.name.as_str()).collect::<Vec<_>>().join("+"));
        for call in calls {
            let result =
                if call.name == "read" { "text".to_owned() } else { format!("result {}", steps.history.end()) };
            steps.history.answer_open_call(Ok(result), Provenance::default());
        }
        Ok(())
    }
}

fn completion(text: &str, calls: Vec<ToolCall>) -> Completion {
    Completion {
        assistant: Assistant { text: text.into(), calls, ..Assistant::default() },
        reasoning: String::new(),
        model: "test/scripted".into(),
        usage: Default::default(),
        cost: None,
        cut_short: None,
        pictures_withheld: false,
        wire: Default::default(),
    }
}

/// A step that calls these tools, each with its position as its argument.
fn step(tools: &[&str]) -> Completion {
    let call = |(index, name): (usize, &&str)| ToolCall {
        id: index.to_string(),
        name: (*name).into(),
        arguments: index.to_string(),
    };
    completion("", tools.iter().enumerate().map(call).collect())
}

fn run_script(
    steps: &mut InMemory,
    script: impl IntoIterator<Item = Completion>,
    limits: Limits,
) -> Result<Ending, &'static str> {
    block_on(run(steps, &mut Scripted(script.into_iter().collect()), &mut Fakes, limits))
}

fn errors(steps: &InMemory) -> Vec<&str> {
    steps
        .history
        .messages()
        .iter()
        .filter_map(|message| match message {
            Message::ToolResult { text, failed: true, .. } => Some(text.as_str()),
            _ => None,
        })
        .collect()
}

fn times(steps: &InMemory, event: &str) -> usize {
    steps.events.iter().filter(|it| *it == event).count()
}

#[test]
fn words_without_a_call_are_the_answer() {
    let ending = run_script(&mut InMemory::default(), [], LIMITS);
    assert!(matches!(ending, Ok(Ending::Answer(answer)) if answer.assistant.text == "done"));
}

#[test]
fn a_step_is_saved_before_its_tool_begins() {
    let mut steps = InMemory::default();
    run_script(&mut steps, [step(&["write"])], LIMITS).unwrap();
    assert_eq!(steps.events, ["ask", "save", "write", "ask"]);
}

#[test]
fn no_tool_runs_if_its_step_cannot_be_saved() {
    let mut steps = InMemory { refuses_to_save: true, ..InMemory::default() };
    assert_eq!(run_script(&mut steps, [step(&["write"])], LIMITS).err(), Some("stopped"));
    assert_eq!(steps.events, ["ask"]);
}

#[test]
fn only_neighbouring_reads_run_side_by_side() {
    let mut steps = InMemory::default();
    run_script(&mut steps, [step(&["read", "read", "write", "write", "read"])], LIMITS).unwrap();
    assert_eq!(steps.events, ["ask", "save", "read+read", "write", "write", "read", "ask"]);
}

#[test]
fn a_turn_that_is_taken_up_again_runs_only_the_calls_without_a_result() {
    let mut steps = InMemory::default();
    steps.history.push(Message::Assistant(step(&["write", "send"]).assistant));
    steps.history.answer_open_call(Ok("saved".into()), Provenance::default());
    run_script(&mut steps, [], LIMITS).unwrap();
    assert_eq!(steps.events, ["send", "ask"]);
}

#[test]
fn calls_past_the_limit_of_a_step_get_an_error() {
    let mut steps = InMemory::default();
    run_script(&mut steps, [step(&["read"; 3])], Limits { tool_calls_per_step: 2, ..LIMITS }).unwrap();
    assert_eq!(times(&steps, "read+read"), 1);
    assert_eq!(errors(&steps), ["Error: not run: a step takes 2 calls"]);
}

#[test]
fn a_turn_ends_at_its_limit_of_model_calls() {
    let mut steps = InMemory::default();
    let ending = run_script(&mut steps, (0..9).map(|_| step(&["poll"])), Limits { model_calls: 5, ..LIMITS });
    assert!(matches!(ending, Ok(Ending::TooManySteps)));
    assert_eq!(times(&steps, "ask"), 5);
}

#[test]
fn the_same_change_is_made_at_most_three_times() {
    let mut steps = InMemory::default();
    run_script(&mut steps, (0..5).map(|_| step(&["send"])), LIMITS).unwrap();
    assert_eq!((times(&steps, "send"), errors(&steps).len()), (3, 2));
}

#[test]
fn a_tool_that_is_meant_to_be_repeated_is_never_refused() {
    let mut steps = InMemory::default();
    run_script(&mut steps, (0..5).map(|_| step(&["poll"])), LIMITS).unwrap();
    assert_eq!(times(&steps, "poll"), 5);
}

#[test]
fn a_model_that_goes_in_circles_is_warned_before_it_is_stopped() {
    let mut steps = InMemory::default();
    let ending = run_script(&mut steps, (0..20).map(|_| step(&["read"])), LIMITS);
    assert!(matches!(ending, Ok(Ending::GoingInCircles)));
    let is_warning = |message: &&Message| matches!(message, Message::User { text } if text == repeats::WARNING);
    assert_eq!(steps.history.messages().iter().filter(is_warning).count(), 1);
}

#[test]
fn calls_that_were_cut_off_never_run() {
    let mut steps = InMemory::default();
    let ending = run_script(
        &mut steps,
        (0..9).map(|_| Completion { cut_short: Some(CutShort::AtLimit), ..step(&["write"]) }),
        LIMITS,
    );
    assert!(matches!(ending, Ok(Ending::CallsCutShort)));
    assert_eq!((times(&steps, "ask"), times(&steps, "write")), (3, 0));
}
