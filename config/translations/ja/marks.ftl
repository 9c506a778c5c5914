### Model-translated from the English.

changed_while_exposed = 外部の文章を含む会話の中で { $file } を変更しました。`pinchbot workspace undo { $revision }` で元に戻せます。
diff_is_cut = **これは一部だけです**。`pinchbot workspace log { $revision }` で全体を表示できます。
added_job_while_exposed = 外部の文章を含む会話の中でジョブ { $id } を追加しました。`pinchbot cron remove { $id }` で取り消せます。
changed_job_while_exposed = 外部の文章を含む会話の中でジョブ { $id } を変更しました。元に戻すには `pinchbot cron` で以前の内容に設定してください。
nothing_is_marked = 印の付いたものはありません。
marks_heading = 次のものは外部の文章を読んだ後に書いたので、読むときは常に警戒します：
marked_job = ジョブ { $id }
marked_changes = 変更 { $numbers }
marked_workspace = ワークスペース全体（コマンドが終わるまで）
more_marks = ほか { $count } 件
how_to_clear_marks = 内容を確認してから、`/marks clear` にパス、ジョブの番号、または `all` を付けて送ってください。
marks_cleared = 印を外しました。この会話にはまだ外部の文章が残っているかもしれません。/new でそれなしに始められます。
no_such_mark = それに印はありません。/marks で一覧を表示できます。
