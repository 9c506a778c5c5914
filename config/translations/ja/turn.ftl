### Model-translated from the English.

queue_full = ここでは { $max } 件のメッセージが待っているため、追いつくまで新しいものは飛ばします。
too_fast = 1分間のリクエストが { $max } 回を超えました。少し待ってからもう一度どうぞ。
too_many_steps = { $max } ステップで終わらなかったため、止めました。続ける場合は教えてください。
going_in_circles = 同じ手順を繰り返していたため、止めました。どう進めるか教えてください。
calls_cut_short = 手順がモデルの1回の回答の上限を何度も超えたため、止めました。一度に頼む量を減らしてみてください。
cut_short = *（モデルの1回の回答の上限で途切れました。）*
parked = いまモデルにつながりません。試し続けて、つながりしだい答えます。
no_answer = すみません、モデルから回答を得られませんでした。
it_said = { $model } { $diagnosis }。応答：{ $detail }
file_cut = `{ $name }` はプロンプトには長すぎるため、中ほどを省いています。
file_unreadable = `{ $name }` はプロンプトに入っていません：{ $why }。
room_memory_refused = モデルの提供元がこのチャットのメモを拒否するため、ROOM.md なしで続けます。
history_refused = モデルの提供元がこれまでの会話を拒否するため、それなしで続けます。
changed_itself = `{ $file }` を変更しました。`pinchbot workspace undo { $revision }` で元に戻せます。
renamed = 私の名前は { $name } になりました。`pinchbot workspace undo { $revision }` で元に戻せます。
wakes_on = グループでは次の言葉に反応します：{ $words }
compacted = 会話を約 { $before } トークンから { $after } に圧縮しました。
job_paused = ジョブ { $id } が { $failures } 回続けて失敗したため、一時停止しました：{ $why }。`pinchbot cron update { $id } --enabled true` で再開できます。
reminder_is_late = *（遅れて届きました。予定は { $due } でした。）*
private_reminder_refused = リマインダーの時間ですが、あなたに個別に送れません。次回は送れるよう、私にダイレクトメッセージを送ってください。
heartbeat_failed = 定期チェックに失敗したため、成功するまで頻度を下げます。{ $why }
listening_rests = 今日の予算を半分使ったため、明日までは呼ばれたときだけ答えます。
timed_out = 時間切れになりました。
nothing_to_compact = まだ圧縮するものがありません。
not_compacted = 要約を得られなかったため、会話はそのままです。
tokens_used = 入力 { $input } トークン（キャッシュ { $cached }）、出力 { $output }

speaker_user = ユーザー
speaker_me = 私

guest_budget_spent = 今日の予算を使い切りました。明日また使えます。
chat_budget_spent = このチャットの今日の予算を使い切りました。明日また使えます。
unattended_budget_spent = ジョブ、定期チェック、サブエージェントは1日の予算を使い切ったため、明日まで休みます。内訳は `pinchbot usage` で確認でき、予算は `limits.dailyTokens` または `limits.dailyDollars` の `unattended` で設定します。
owner_budget_spent = あなたの1日の予算を使い切りました。明日また使えます。`limits.dailyTokens` または `limits.dailyDollars` の `owner` を増やすこともできます。
guests_refused = { $chat } のゲストには今日はもう応答しません。`limits` の1日の予算 `{ $key }` を使い切りました。

model_bad_key = が API キーを拒否しました。新しいキーを設定して再起動してください
model_no_credit = は残高不足か、利用上限を超えています
model_overflow = にプロンプトが収まりません。`agents.defaults.contextTokens` をウィンドウの大きさに設定してください
model_out_of_reach = につながらないままだったため、そのメッセージはあきらめました
model_output_limit = は答えを出す前に1回の回答の上限に達しました。/think のレベルを下げるか、そのモデルの `maxTokens` を増やすと直るかもしれません
model_gave_nothing = から回答がありませんでした。続く場合は /new を試してください
