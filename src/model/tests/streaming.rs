use pinchbot_fakes::model::Hold;
use tokio::sync::mpsc;

use super::*;

/// What a watcher is told while the steps play.
async fn told(protocol: Protocol, steps: Vec<Step>) -> Vec<String> {
    let (fake, model) = serve(protocol).await;
    fake.script("cue", steps);
    let told = std::sync::Mutex::new(Vec::new());
    let watcher = |text: &str| told.lock().unwrap().push(text.to_owned());
    let history = [user("cue")];
    let request = Request { watcher: Some(&watcher), ..request(&history) };
    Chain::new(model, vec![]).complete(&request, &Meter::default()).await.unwrap();
    told.into_inner().unwrap()
}

#[tokio::test]
async fn a_watcher_sees_the_answer_grow_and_nothing_else() {
    for protocol in Protocol::ALL {
        let remark: &[&str] = if protocol == Protocol::Responses { &[] } else { &["Hm", ""] };
        let cases: [(_, &[&str]); 3] = [
            (vec![Step::pieces(["It ", "", "is 九"]).reasoning("private")], &["It ", "It is 九"]),
            (vec![Step::pieces(["Hm"]).and_call("read", "{}")], remark),
            (vec![Step::pieces(["Lost"]).cut(), Step::pieces(["Kept"])], &["Lost", "", "Kept"]),
        ];
        for (steps, expected) in cases {
            assert_eq!(told(protocol, steps).await, expected, "{protocol:?}");
        }
    }
    let gemini = Step::pieces(["<tho", "ught>private</tho", "ught>", "Hi"]);
    assert_eq!(told(Protocol::Chat, vec![gemini]).await, ["Hi"]);
}

#[tokio::test]
async fn a_watcher_is_told_before_the_answer_ends() {
    for protocol in Protocol::ALL {
        let hold = Hold::new();
        let (fake, model) = serve(protocol).await;
        fake.otherwise(Step::text("One").and_after(&hold, " two"));
        let (sender, mut told) = mpsc::unbounded_channel();
        let answer = tokio::spawn(async move {
            let watcher = |text: &str| sender.send(text.to_owned()).unwrap();
            let history = [user("hi")];
            model.complete(&Request { watcher: Some(&watcher), ..request(&history) }).await
        });
        assert_eq!(told.recv().await.unwrap(), "One");
        assert!(told.is_empty() && !answer.is_finished());
        hold.release();
        assert_eq!(told.recv().await.unwrap(), answer.await.unwrap().unwrap().assistant.text);
    }
}
