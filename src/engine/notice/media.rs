//! What could not be read or sent.

use pinchbot_host::decode::Unreadable;

use super::{Language, plain};

/// Why an attachment could not be read.
#[derive(Debug)]
pub enum Unread {
    TooLarge(u64),
    /// By the platform, in these words.
    Refused(String),
    NotDownloaded,
    Unreadable(Unreadable),
    UnknownKind,
    Video,
    NoTranscriber,
    NotTranscribed,
}

notices! {
    could_not_read(what: &str, why: &str) = "I couldn't read {what}: {why}.", "我没能读取{what}：{why}。";
    could_not_attach(what: &str, why: &str) = "I couldn't attach {what}: {why}.", "没能附上 {what}：{why}。";
    cannot_see() = "My model can't see pictures, or refused this one.", "我的模型看不了图片，或者拒绝了这一张。";
    canvas_full(pages: i64) = "The canvas has its {pages} pages, so I can draw no more. Remove some on the console's Canvas page.",
        "画布已有 {pages} 个页面，无法再添加。请在控制台的 Canvas 页面删除一些。";
    not_delivered(what: &str, why: &str) = "I couldn't send {what}: {why}.", "没能发送 {what}：{why}。";
}

impl Language {
    /// As plain text.
    pub fn unread(self, why: &Unread) -> String {
        let (english, chinese) = match why {
            Unread::TooLarge(max) => {
                let max = format!("{:.1}", *max as f64 / f64::from(1 << 20));
                let max = max.trim_end_matches(".0");
                return self.pick(format!("it is over the limit of {max} MB"), format!("它超过了 {max} MB 的上限"));
            }
            Unread::Refused(words) => return words.clone(),
            Unread::Unreadable(why) => return self.pick(why.to_string(), in_chinese(why).to_owned()),
            Unread::NotDownloaded => ("the download failed", "下载失败"),
            Unread::UnknownKind => ("it is not a kind of file that I can read", "我不支持这种文件"),
            Unread::Video => ("I can't watch videos", "我看不了视频"),
            Unread::NoTranscriber => ("I have nothing set up to hear speech", "还没有配置语音识别"),
            Unread::NotTranscribed => ("I couldn't make out any words", "没能识别出内容"),
        };
        self.pick(english, chinese).to_owned()
    }

    pub fn file_unread(self, name: Option<&str>, why: &Unread) -> String {
        let what = name.map_or(self.pick("that", "这条消息").to_owned(), plain);
        self.could_not_read(&what, &plain(&self.unread(why)))
    }
}

/// The English is the error's own text.
fn in_chinese(why: &Unreadable) -> &'static str {
    match why {
        Unreadable::TooManyPixels | Unreadable::TooLarge => "它展开后太大",
        Unreadable::Locked => "它有密码保护",
        Unreadable::NoText => "里面没有文字，可能是扫描件",
        Unreadable::TooSlow => "读取超时",
        Unreadable::Damaged | Unreadable::Unextractable | Unreadable::Unavailable => "文件已损坏或无法解析",
    }
}
