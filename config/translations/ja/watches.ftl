### Model-translated from the English.

watch_changed = ジョブ { $id }（{ $subject }）が変化を見つけました：
watch_is_empty = ジョブ { $id }（{ $subject }）の出力が空になりました。
watch_fails = ジョブ { $id }（{ $subject }）の確認に失敗しています。引き続き試し、直ったらお知らせします。
watch_works_again = ジョブ { $id } は復旧しました。
watch_is_offline = 外部のテキストを読んだ後に { $file } が変更されたため、ジョブ { $id }（{ $subject }）はネットワークなしで実行しています。ネットワークが必要な場合は、内容を確認してから、`/marks clear` にそのパスを付けて送ってください。
ask_to_watch = このコマンドを監視しますか？確認のたびにサンドボックスで実行し、改めて尋ねることはありません。
ask_to_watch_for = { $room } のためにこのコマンドを監視しますか？確認のたびにそのルームのサンドボックスで実行し、改めて尋ねることはありません。
ask_to_set_job_in = { $chat } にこのジョブを設定しますか？そこにいる全員が内容を読めます。あなたの非公開ファイルは使いません。
