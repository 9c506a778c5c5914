### Model-translated from the English.

could_not_read = { $what } を読めませんでした：{ $why }。
could_not_attach = { $what } を添付できませんでした：{ $why }。
cannot_see = 私のモデルは画像を見られないか、この画像を拒否しました。
canvas_full = キャンバスが上限の { $pages } ページに達したため、これ以上描けません。コンソールの Canvas ページでいくつか削除してください。
not_delivered = { $what } を送信できませんでした：{ $why }。

could_not_read_that = それを読めませんでした：{ $why }。

unread_too_large = 上限の { $megabytes } MB を超えています
unread_not_downloaded = ダウンロードに失敗しました
unread_unknown_kind = 読めない種類のファイルです
unread_video = 動画は見られません
unread_no_transcriber = 音声認識が設定されていません
unread_not_transcribed = 言葉を聞き取れませんでした
unread_damaged = ファイルが壊れています
unread_too_many_pixels = 画素数が多すぎます
unread_too_large_unpacked = 展開すると大きすぎます
unread_locked = パスワードで保護されています
unread_no_text = 文字が含まれておらず、スキャンかもしれません
unread_unextractable = 文字を取り出せませんでした
unread_too_slow = 読み込みに時間がかかりすぎました
unread_unavailable = 開けませんでした
