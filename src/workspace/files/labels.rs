//! The labels of IDENTITY.md's fields, in the languages in which people and models write the file.

/// A field of IDENTITY.md.
#[derive(Clone, Copy)]
pub(super) enum Field {
    Name,
    Emoji,
    Theme,
    Vibe,
    Avatar,
    Greeting,
}

/// Each field's labels, in lower case and separated by commas.
const LABELS: [(Field, &str); 6] = [
    (
        Field::Name,
        "name,名字,名称,名稱,姓名,昵称,暱稱,nombre,nome,имя,nom,prénom,名前,なまえ,이름,naam,imię,isim,nama,tên",
    ),
    (Field::Emoji, "emoji,signature emoji,表情,表情符号,表情符號,图标,圖示,émoji,эмодзи,絵文字,이모지"),
    (
        Field::Theme,
        "theme,creature,主题,主題,物种,物種,生物,形象,tema,criatura,тема,существо,wesen,kreatur,thème,créature,テーマ,種族",
    ),
    (Field::Vibe, "vibe,风格,風格,气质,氣質,氛围,性格,vibra,estilo,стиль,вайб,stil,ambiance,雰囲気"),
    (Field::Avatar, "avatar,头像,頭像,аватар,アバター"),
    (
        Field::Greeting,
        "greeting,问候,問候,问候语,問候語,开场白,開場白,欢迎语,saludo,saudação,приветствие,begrüßung,salutation,挨拶,あいさつ",
    ),
];

impl Field {
    /// `label` is in lower case.
    pub fn labelled(label: &str) -> Option<Self> {
        LABELS.iter().find(|(_, labels)| labels.split(',').any(|known| known == label)).map(|(field, _)| *field)
    }
}
