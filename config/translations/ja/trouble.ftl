### Model-translated from the English.

set_aside = すみません、そのメッセージで何度もクラッシュするため、保留にしました。
set_aside_in = { $chat } のメッセージで3回クラッシュしたため、保留にしました。`pinchbot why` での番号は { $id } です。
unreadable_event = { $account } から届いたものを3回受け取れなかったため、飛ばしました。詳しくはログを見てください。
step_failed = すみません、こちらで問題が起きたため、そのメッセージは保留にしました。
message_given_up = あるメッセージの処理に何度も失敗したため、保留にしました。`pinchbot why` での番号は { $id } です：{ $why }
part_given_up = { $chat } へのメッセージで何度も失敗したため、送らずに保留にしました：{ $why }
job_given_up = ジョブ { $id } を開始できないため、一時停止しました：{ $why }
message_damaged = すみません、このチャットのメッセージが保存中に壊れたため、回答が欠けているか不完全です。
rows_damaged = データベースの次の行を読めないため、除外して続けます：{ $rows }。詳しくは `pinchbot doctor` を見てください。
more_rows = ほか { $count } 件
grant_damaged = `grants` の行は、誰や何を許可するかについてのあなたの決定で、もう効力がありません。誰かをブロックしていた場合は、もう一度ブロックしてください。
a_message = メッセージ
parts_left_out = 長すぎるため、最後の { $count } 通は送信しませんでした。
too_many_reminders = リマインダーは1人1日 { $max } 件までなので、この人の残りは明日まで飛ばします。
store_failing = データベースに書き込めないため、メッセージを受け付けていません。直りしだい自動で再開します：{ $why }
config_refused = 設定が変更されましたが、最後に動いていた設定を使い続けます：{ $why }
config_taken_back = 新しい設定が動かなかったため、元の設定に戻しました：{ $why }
barred = { $account } の { $chat } に送信できません：{ $why }。そこ宛ての内容は破棄します。
no_thread = { $chat } でスレッドを作れないため、チャンネルで答えます：{ $why }。

token_in_config_refused = { $account } が { $file } のボットトークンを拒否しました。取得方法：{ $source }。
token_refused = { $account } がボットトークンを拒否しました。取得方法：{ $source }。その後、環境変数か { $file } に { $variable } を設定してください。
account_stopped = { $account } が停止しました：{ $why }
