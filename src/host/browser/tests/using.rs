use axum::{http::header, response::IntoResponse};
use serde_json::json;

use super::*;

const SHOP: &str = r#"<meta charset=utf-8><title>Shop</title>
    <nav><a href=/help>Help</a></nav>
    <h1>Tea <em>shop</em></h1><p>Open <b>daily</b>, <code>9-5</code>.<p hidden>Unseen</p>
    <ul><li><script>document.currentScript.after('Fresh 🍵🍵'.slice(0, -1) + String.raw` \ud83d`)</script></ul>
    <table><tr><th>Tea<th>Price<tr><td>Green<td>4</table>
    <div style="height: 3000px"></div>
    <form aria-label=Order action=/order>
      <input name=who aria-label=Name value=old>
      <select name=size aria-label=Size><option>Small<option>Large</select>
      <label><input type=checkbox name=hot>Hot</label>
    </form>
    <iframe src=/frame></iframe>"#;

const SHOP_OUTLINE: &str = r#"page "Shop"
navigation
 link "Help" [e1]
heading "Tea shop"
"Open daily, 9-5."
"Fresh 🍵 \\ud83d"
table
 "Tea | Price"
 "Green | 4"
form "Order"
 textbox "Name" [e2] value="old"
 combobox "Size" [e3] value="Small"
  option "Small" [e4] selected
  option "Large" [e5]
 checkbox "Hot" [e6]
frame ""
button "Ring" [e7]
"#;

#[tokio::test]
async fn a_form_is_read_filled_in_and_sent() {
    let Some(world) = World::new().await else { return };
    let site = Site::start(|path, _| match path {
        "/" => html(SHOP),
        "/frame" => html("<button onclick='this.innerText = `Rung`'>Ring</button>"),
        _ => html("Thanks <a href=/>Again</a>"),
    })
    .await;
    let page = world.open(site.url("/")).await;
    assert_eq!(page, format!("{}\n{SHOP_OUTLINE}", site.url("/")));
    assert_eq!(world.act(json!({"action": "screenshot"})).await, "Jpeg");
    assert!(world.click(&page, "Ring").await.contains(r#"button "Rung" [e7]"#));
    assert!(world.click(&page, "Large").await.contains(r#"value="Large""#));
    assert!(world.click(&page, "Hot").await.contains("[e6] checked"));
    assert!(world.act(json!({"action": "type", "ref": "e1", "text": "a"})).await.contains("takes no text"));
    assert!(world.act(json!({"action": "type", "ref": 2, "text": ""})).await.contains("\"Name\" [e2]\n"));
    world.act(json!({"action": "type", "ref": "e2", "text": "wrong"})).await;

    let thanks = world.act(json!({"action": "type", "ref": "e2", "text": "茶 \"x\"", "submit": true})).await;
    assert!(thanks.starts_with(&site.url("/order?who=%E8%8C%B6+%22x%22&size=Large&hot=on\n")), "{thanks}");
    assert_eq!(world.click(&page, "Help").await, "error: that ref is not on the page; take a new snapshot");
    assert!(world.act(json!({"action": "back"})).await.contains("Tea shop"));
    assert_eq!(world.act(json!({"action": "back"})).await, "error: there is no page to go back to");
}

#[tokio::test]
async fn dialogs_downloads_and_new_tabs_hold_nothing_up() {
    let Some(world) = World::new().await else { return };
    let site = Site::start(|path, _| match path {
        "/" => html(
            "<script>alert('Hello'); onbeforeunload = event => event.preventDefault()</script>
            <button onclick='this.innerText = confirm(`Sure?`) + ` ` + prompt()'>Ask</button>
            <a href=/file download>Save</a> <input type=file aria-label=Upload> <a href=/tab target=_blank>More</a>
            <button onclick='window.open(`/tab`)'>Window</button>",
        ),
        "/file" => ([(header::CONTENT_DISPOSITION, "attachment")], "saved").into_response(),
        _ => html("<script>alert('New')</script>Second <button onclick='window.close()'>Done</button>"),
    })
    .await;
    let page = world.open(site.url("/")).await;
    assert!(page.starts_with("[a dialog was accepted: \"Hello\"]"), "{page}");
    assert!(world.click(&page, "Ask").await.contains("true null"));
    assert!(world.click(&page, "Upload").await.contains("none can be uploaded"));
    world.click(&page, "Save").await;

    world.click(&page, "More").await;
    world.until("Second").await;
    let page = world.act(json!({"action": "back"})).await;
    world.click(&page, "Window").await;
    world.click(&world.until("Second").await, "Done").await;
    world.until("true null").await;

    assert_eq!(world.open(site.url("/file")).await, "error: that is a file to download; try web_fetch");
    assert!(world.open(site.url("/tab")).await.contains("Second"));
    assert!(!world.browser.launch.profile.join("Downloads").exists());
}

#[tokio::test]
async fn a_long_page_is_read_in_parts() {
    let Some(world) = World::new().await else { return };
    let site =
        Site::start(|_, _| html(format!("{}<p>The end", format!("<p>{}", "word ".repeat(100)).repeat(100)))).await;
    let page = world.open(site.url("/")).await;
    let offset: usize = page.trim_end_matches(']').rsplit(' ').next().unwrap().parse().unwrap();
    assert!(world.act(json!({"action": "snapshot", "offset": offset})).await.ends_with("\"The end\"\n"));
}

#[tokio::test]
async fn cookies_outlast_the_browser() {
    let Some(world) = World::new().await else { return };
    let site = Site::start(|path, _| match path {
        "/" => {
            let page = format!("{}<p>The end", format!("<p>{}", "word ".repeat(100)).repeat(100));
            ([(header::SET_COOKIE, "tea=green; Max-Age=9999")], html(page)).into_response()
        }
        _ => html("<script>document.write(document.cookie)</script>"),
    })
    .await;
    world.open(site.url("/")).await;
    assert_eq!(world.act(json!({"action": "close"})).await, "Closed.");
    assert!(world.open(site.url("/cookie")).await.contains("tea=green"));
}
